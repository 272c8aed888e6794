func.func @special(%x: f64, %h: f16) -> (f64, f64, f64, f64, f64, f64, f16, i1, i1) {
  %erf = math.erf %x : f64
  %cbrt = math.cbrt %x : f64
  %asinh = math.asinh %x : f64
  %atan = math.atan2 %x, %erf : f64
  %three = arith.constant 3 : i64
  %cube = math.fpowi %x, %three : f64, i64
  %low = arith.constant 0.25 : f64
  %clamped = math.clampf %x to [%low, %cbrt] : f64
  %half = math.erfc %h : f16
  %inf = math.isinf %x : f64
  %normal = math.isnormal %x : f64
  return %erf, %cbrt, %asinh, %atan, %cube, %clamped, %half, %inf, %normal : f64, f64, f64, f64, f64, f64, f16, i1, i1
}

func.func @integers(%a: i32, %b: i32) -> (i32, i32, i32, i32, index) {
  %power = math.ipowi %a, %b : i32
  %zeros = math.ctlz %b : i32
  %ceil = arith.ceildivsi %a, %b : i32
  %floor = arith.floordivsi %a, %b : i32
  %i = index.casts %a : i32 to index
  %square = index.mul %i, %i
  return %power, %zeros, %ceil, %floor, %square : i32, i32, i32, i32, index
}

func.func @complexes(%re: f64, %im: f64) -> (f64, f64) {
  %z = complex.create %re, %im : complex<f64>
  %e = complex.exp %z : complex<f64>
  %s = complex.sqrt %z : complex<f64>
  %q = complex.div %e, %s : complex<f64>
  %abs = complex.abs %q : complex<f64>
  %angle = complex.angle %q : complex<f64>
  return %abs, %angle : f64, f64
}

func.func @collatz(%start: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  cf.br ^head(%start, %c0 : i64, i64)
^head(%n: i64, %steps: i64):
  %done = arith.cmpi eq, %n, %c1 : i64
  cf.cond_br %done, ^exit, ^body
^body:
  %odd = arith.trunci %n : i64 to i1
  %next = scf.if %odd -> i64 {
    %triple = arith.muli %n, %c3 : i64
    %up = arith.addi %triple, %c1 : i64
    scf.yield %up : i64
  } else {
    %down = arith.shrui %n, %c1 : i64
    scf.yield %down : i64
  }
  %more = arith.addi %steps, %c1 : i64
  cf.br ^head(%next, %more : i64, i64)
^exit:
  return %steps : i64
}
