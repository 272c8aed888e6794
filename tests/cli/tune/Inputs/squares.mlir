// Ways to square a number, and some that only look like one.

func.func private @square(%x: f64) -> f64 {
  %y = arith.mulf %x, %x : f64
  return %y : f64
}

func.func private @slow(%x: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 3000 : index
  %square = arith.mulf %x, %x : f64
  %y = scf.for %i = %c0 to %trips step %c1 iter_args(%v = %square) -> f64 {
    %root = math.sqrt %v : f64
    %next = arith.mulf %root, %root : f64
    scf.yield %next : f64
  }
  return %y : f64
}

func.func private @hungry(%x: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %scratch = memref.alloc() : memref<4096xf64>
  memref.store %x, %scratch[%c0] : memref<4096xf64>
  %same = memref.load %scratch[%c0] : memref<4096xf64>
  memref.dealloc %scratch : memref<4096xf64>
  %y = arith.mulf %x, %same : f64
  return %y : f64
}

func.func private @wrong(%x: f64) -> f64 {
  return %x : f64
}

func.func private @aborts(%x: f64) -> f64 {
  %never = arith.cmpf one, %x, %x : f64
  cf.assert %never, "<b>gives up</b>"
  return %x : f64
}

func.func private @hangs(%x: f64) -> f64 {
  %y = scf.while (%v = %x) : (f64) -> f64 {
    %always = arith.cmpf oeq, %v, %v : f64
    scf.condition(%always) %v : f64
  } do {
  ^bb0(%v: f64):
    %next = math.cos %v : f64
    scf.yield %next : f64
  }
  return %y : f64
}

// Upstream's optimize-allocation-liveness crashes on this.
func.func private @trap(%flag: i1) -> f32 {
  %local = memref.alloca() : memref<f32>
  cf.cond_br %flag, ^scratch, ^exit(%local : memref<f32>)
^scratch:
  %heap = memref.alloc() : memref<f32>
  memref.dealloc %heap : memref<f32>
  cf.br ^exit(%heap : memref<f32>)
^exit(%handle: memref<f32>):
  %x = memref.load %handle[] : memref<f32>
  return %x : f32
}
