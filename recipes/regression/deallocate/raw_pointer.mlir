// Reads a buffer through its raw address after the last use of the buffer itself.
!buf = memref<8xf32>

func.func @main() -> f32 {
  %f5 = arith.constant 5.0 : f32
  %data = memref.alloc() : !buf
  linalg.fill ins(%f5 : f32) outs(%data : !buf)
  %where = memref.extract_aligned_pointer_as_index %data : !buf -> index
  %bits = arith.index_cast %where : index to i64
  %ptr = llvm.inttoptr %bits : i64 to !llvm.ptr
  %x = llvm.load %ptr : !llvm.ptr -> f32
  return %x : f32
}
