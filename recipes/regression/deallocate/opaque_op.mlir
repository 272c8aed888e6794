// Reads a buffer around a memory fence, an op that declares no memory effects.
!buf = memref<8xf32>

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %f3 = arith.constant 3.0 : f32
  %data = memref.alloc() : !buf
  linalg.fill ins(%f3 : f32) outs(%data : !buf)
  %x = memref.load %data[%c0] : !buf
  llvm.fence seq_cst
  %y = memref.load %data[%c0] : !buf
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}
