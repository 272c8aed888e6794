// A helper returns its argument; the caller writes through the result and reads the original.
!buf = memref<8xf32>

func.func private @same(%given: !buf) -> !buf {
  return %given : !buf
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %f1 = arith.constant 1.0 : f32
  %f9 = arith.constant 9.0 : f32
  %mine = memref.alloc() : !buf
  linalg.fill ins(%f1 : f32) outs(%mine : !buf)
  %alias = call @same(%mine) : (!buf) -> !buf
  memref.store %f9, %alias[%c0] : !buf
  %x = memref.load %mine[%c0] : !buf
  return %x : f32
}
