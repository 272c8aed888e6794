// A write through a returned argument. It is lost if the callee returns a copy.
func.func private @identity(%buffer: memref<f32>) -> memref<f32> {
  return %buffer : memref<f32>
}

func.func @main() -> f32 {
  %old = arith.constant 1.0 : f32
  %new = arith.constant 9.0 : f32
  %buffer = memref.alloc() : memref<f32>
  memref.store %old, %buffer[] : memref<f32>
  %alias = call @identity(%buffer) : (memref<f32>) -> memref<f32>
  memref.store %new, %alias[] : memref<f32>
  %value = memref.load %buffer[] : memref<f32>
  return %value : f32
}
