// Frees one scratch buffer by hand and leaves a second one unfreed.
!buf = memref<8xf32>

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %f2 = arith.constant 2.0 : f32
  %f5 = arith.constant 5.0 : f32
  %scratch = memref.alloc() : !buf
  linalg.fill ins(%f2 : f32) outs(%scratch : !buf)
  %kept = memref.alloc() : !buf
  linalg.fill ins(%f5 : f32) outs(%kept : !buf)
  %x = memref.load %scratch[%c0] : !buf
  memref.dealloc %scratch : !buf
  %y = memref.load %kept[%c0] : !buf
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}
