// Writes and reads a buffer whose layout is tiled rather than strided.
!tiles = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

func.func @main() -> f32 {
  %f9 = arith.constant 9.0 : f32
  %data = memref.alloc() : !tiles
  affine.for %i = 0 to 8 {
    affine.store %f9, %data[%i] : !tiles
  }
  %x = affine.load %data[5] : !tiles
  return %x : f32
}
