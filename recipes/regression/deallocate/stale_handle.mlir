// One branch frees its scratch buffer and still forwards the handle; the exit reads the handle only on the other branch.
!buf = memref<8xf32>

func.func @run(%flag: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %f2 = arith.constant 2.0 : f32
  %f6 = arith.constant 6.0 : f32
  %local = memref.alloca() : !buf
  linalg.fill ins(%f2 : f32) outs(%local : !buf)
  cf.cond_br %flag, ^scratch, ^exit(%local, %f2 : !buf, f32)
^scratch:
  %heap = memref.alloc() : !buf
  linalg.fill ins(%f6 : f32) outs(%heap : !buf)
  %saved = memref.load %heap[%c0] : !buf
  memref.dealloc %heap : !buf
  cf.br ^exit(%heap, %saved : !buf, f32)
^exit(%handle: !buf, %known: f32):
  %x = scf.if %flag -> f32 {
    scf.yield %known : f32
  } else {
    %v = memref.load %handle[%c0] : !buf
    scf.yield %v : f32
  }
  return %x : f32
}

func.func @main() -> f32 {
  %yes = arith.constant true
  %no = arith.constant false
  %scale = arith.constant 100.0 : f32
  %a = call @run(%yes) : (i1) -> f32
  %b = call @run(%no) : (i1) -> f32
  %high = arith.mulf %a, %scale : f32
  %sum = arith.addf %high, %b : f32
  return %sum : f32
}
