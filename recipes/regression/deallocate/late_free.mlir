// Six 1 MiB buffers, each computed from the one before and never read again.
!buf = memref<262144xf32>

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %f1 = arith.constant 1.0 : f32
  %s0 = memref.alloc() : !buf
  linalg.fill ins(%f1 : f32) outs(%s0 : !buf)
  %s1 = memref.alloc() : !buf
  linalg.add ins(%s0, %s0 : !buf, !buf) outs(%s1 : !buf)
  %s2 = memref.alloc() : !buf
  linalg.add ins(%s1, %s1 : !buf, !buf) outs(%s2 : !buf)
  %s3 = memref.alloc() : !buf
  linalg.add ins(%s2, %s2 : !buf, !buf) outs(%s3 : !buf)
  %s4 = memref.alloc() : !buf
  linalg.add ins(%s3, %s3 : !buf, !buf) outs(%s4 : !buf)
  %s5 = memref.alloc() : !buf
  linalg.add ins(%s4, %s4 : !buf, !buf) outs(%s5 : !buf)
  %x = memref.load %s5[%c0] : !buf
  return %x : f32
}
