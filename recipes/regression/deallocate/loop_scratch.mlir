// Each trip of a loop makes two scratch buffers, while an outer one accumulates.
!buf = memref<16xf32>

func.func @main() -> f32 {
  %f1 = arith.constant 1.0 : f32
  %total = memref.alloc() : !buf
  linalg.fill ins(%f1 : f32) outs(%total : !buf)
  affine.for %i = 0 to 5 {
    %ones = memref.alloc() : !buf
    linalg.fill ins(%f1 : f32) outs(%ones : !buf)
    %twos = memref.alloc() : !buf
    linalg.add ins(%ones, %ones : !buf, !buf) outs(%twos : !buf)
    linalg.add ins(%total, %twos : !buf, !buf) outs(%total : !buf)
  }
  %x = affine.load %total[15] : !buf
  return %x : f32
}
