// RUN: %compare_lanes %s
// RUN: %compare_lanes %s --recipe cpu

// One carried value varies only from the second iteration on; one never does.
// LANES: %n = 3, 0, 1, 4
func.func @for_scalars(%x: f64, %n: index) -> (f64, f64, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f64
  %0:3 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %one, %b = %one, %sum = %c0) -> (f64, f64, index) {
    %next = arith.mulf %a, %x : f64
    %total = arith.addi %sum, %i : index
    scf.yield %next, %a, %total : f64, f64, index
  }
  return %0#0, %0#1, %0#2 : f64, f64, index
}

// LANES: %lower = -1, 5, 0, 2
// LANES: %upper = 4, 3, 1, 9
// LANES: %step = 2, 1, 3, 3
func.func @for_tensors(%t: tensor<?xf64>, %lower: i32, %upper: i32, %step: i32) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xf64>
  %0 = scf.for %i = %lower to %upper step %step iter_args(%a = %t) -> tensor<?xf64> : i32 {
    %float = arith.sitofp %i : i32 to f64
    %splat = tensor.splat %float[%n] : tensor<?xf64>
    %scaled = arith.mulf %a, %t : tensor<?xf64>
    %next = arith.addf %scaled, %splat : tensor<?xf64>
    scf.yield %next : tensor<?xf64>
  }
  return %0 : tensor<?xf64>
}

// LANES: %n = 3, 0, 1, 2
func.func @for_elements(%t: tensor<3xf64>, %n: index) -> tensor<3xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<3xf64> {
    %x = tensor.extract %a[%i] : tensor<3xf64>
    %y = arith.negf %x : f64
    %next = tensor.insert %y into %a[%i] : tensor<3xf64>
    scf.yield %next : tensor<3xf64>
  }
  return %0 : tensor<3xf64>
}

// LANES: %d = 0, 3, 0, -2
func.func @guarded_division(%t: tensor<2xi32>, %d: i32) -> (i32, tensor<2xi32>) {
  %zero = arith.constant 0 : i32
  %hundred = arith.constant 100 : i32
  %safe = arith.cmpi ne, %d, %zero : i32
  %0 = scf.if %safe -> i32 {
    %quotient = arith.divsi %hundred, %d : i32
    scf.yield %quotient : i32
  } else {
    scf.yield %zero : i32
  }
  %1 = scf.if %safe -> tensor<2xi32> {
    %divisors = tensor.splat %d : tensor<2xi32>
    %quotients = arith.divsi %t, %divisors : tensor<2xi32>
    scf.yield %quotients : tensor<2xi32>
  } else {
    scf.yield %t : tensor<2xi32>
  }
  return %0, %1 : i32, tensor<2xi32>
}

// LANES: %i = 100000000000, 1, -100000000000, 0
func.func @guarded_access(%t: tensor<?xf64>, %i: index) -> tensor<?xf64> {
  %c2 = arith.constant 2 : index
  %inside = arith.cmpi ult, %i, %c2 : index
  %0 = scf.if %inside -> tensor<?xf64> {
    %x = tensor.extract %t[%i] : tensor<?xf64>
    %twice = arith.addf %x, %x : f64
    %updated = tensor.insert %twice into %t[%i] : tensor<?xf64>
    scf.yield %updated : tensor<?xf64>
  } else {
    %negated = arith.negf %t : tensor<?xf64>
    scf.yield %negated : tensor<?xf64>
  }
  return %0 : tensor<?xf64>
}

// No lane takes the branch, so even what they would share must not run.
// SHARED: %zero
// LANES: %zero = 0
func.func @branch_that_no_lane_takes(%n: i32, %zero: i32) -> tensor<2xi32> {
  %never = arith.cmpi slt, %n, %zero : i32
  %0 = scf.if %never -> tensor<2xi32> {
    %false = arith.cmpi ne, %zero, %zero : i32
    cf.assert %false, "unreachable"
    %one = arith.constant dense<1> : tensor<2xi32>
    scf.yield %one : tensor<2xi32>
  } else {
    %splat = tensor.splat %n : tensor<2xi32>
    scf.yield %splat : tensor<2xi32>
  }
  return %0 : tensor<2xi32>
}

// LANES: %n = 2, 0, -1, 5
func.func @guarded_assertion(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %positive = arith.cmpi sgt, %n, %zero : i32
  scf.if %positive {
    %nonzero = arith.cmpi ne, %n, %zero : i32
    cf.assert %nonzero, "zero"
  }
  return %n : i32
}

// LANES: %n = 6, 1, 7, 3
func.func @collatz(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %0:2 = scf.while (%x = %n, %steps = %c0) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %x, %c1 : i64
    scf.condition(%more) %x, %steps : i64, i64
  } do {
  ^bb0(%x: i64, %steps: i64):
    %odd = arith.trunci %x : i64 to i1
    %tripled = arith.muli %x, %c3 : i64
    %up = arith.addi %tripled, %c1 : i64
    %down = arith.shrui %x, %c1 : i64
    %next = arith.select %odd, %up, %down : i64
    %counted = arith.addi %steps, %c1 : i64
    scf.yield %next, %counted : i64, i64
  }
  return %0#1 : i64
}

// The loop would never end for a negative count, and its regions carry different values.
// LANES: %n = 3, -1, 0, 1
func.func @guarded_while(%t: tensor<?xf64>, %n: i64) -> tensor<?xf64> {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %ends = arith.cmpi sge, %n, %c0 : i64
  %0 = scf.if %ends -> tensor<?xf64> {
    %1:3 = scf.while (%left = %n, %a = %t) : (i64, tensor<?xf64>) -> (tensor<?xf64>, i64, i64) {
      %more = arith.cmpi ne, %left, %c0 : i64
      %doubled = arith.addf %a, %a : tensor<?xf64>
      scf.condition(%more) %doubled, %left, %c1 : tensor<?xf64>, i64, i64
    } do {
    ^bb0(%a: tensor<?xf64>, %left: i64, %step: i64):
      %next = arith.mulf %a, %t : tensor<?xf64>
      %fewer = arith.subi %left, %step : i64
      scf.yield %fewer, %next : i64, tensor<?xf64>
    }
    scf.yield %1#0 : tensor<?xf64>
  } else {
    scf.yield %t : tensor<?xf64>
  }
  return %0 : tensor<?xf64>
}

// LANES: %k = 5, 0, 2, 5
func.func @switch(%k: index, %t: tensor<2xf64>) -> tensor<2xf64> {
  %0 = scf.index_switch %k -> tensor<2xf64>
  case 2 {
    %negated = arith.negf %t : tensor<2xf64>
    scf.yield %negated : tensor<2xf64>
  }
  case 5 {
    %squared = scf.execute_region -> tensor<2xf64> {
      %product = arith.mulf %t, %t : tensor<2xf64>
      scf.yield %product : tensor<2xf64>
    }
    scf.yield %squared : tensor<2xf64>
  }
  default {
    %ones = arith.constant dense<1.0> : tensor<2xf64>
    scf.yield %ones : tensor<2xf64>
  }
  return %0 : tensor<2xf64>
}
