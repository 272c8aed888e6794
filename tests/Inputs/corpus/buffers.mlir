func.func @smooth(%x: memref<8xf32>) -> memref<6xf32> {
  %twice = memref.alloca() : memref<8xf32>
  %y = memref.alloc() : memref<6xf32>
  affine.for %i = 0 to 8 {
    %v = affine.load %x[%i] : memref<8xf32>
    %w = arith.addf %v, %v : f32
    affine.store %w, %twice[%i] : memref<8xf32>
  }
  affine.parallel (%i) = (0) to (6) {
    %a = affine.load %twice[%i] : memref<8xf32>
    %b = affine.load %twice[%i + 2] : memref<8xf32>
    %s = arith.mulf %a, %b : f32
    affine.store %s, %y[%i] : memref<6xf32>
  }
  return %y : memref<6xf32>
}

func.func @column(%x: memref<3x4xf32>, %flat: index) -> memref<3xf32> {
  %i, %j = affine.delinearize_index %flat into (3, 4) : index, index
  %view = memref.subview %x[0, %j] [3, 1] [1, 1] : memref<3x4xf32> to memref<3xf32, strided<[4], offset: ?>>
  %y = memref.alloc() : memref<3xf32>
  memref.copy %view, %y : memref<3xf32, strided<[4], offset: ?>> to memref<3xf32>
  return %y : memref<3xf32>
}

func.func @squares(%x: memref<4x4xf32>) -> memref<4x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %y = memref.alloc() : memref<4x4xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%c4, %c4) step (%c1, %c1) {
    %v = memref.load %x[%j, %i] : memref<4x4xf32>
    %s = arith.mulf %v, %v : f32
    memref.store %s, %y[%i, %j] : memref<4x4xf32>
  }
  return %y : memref<4x4xf32>
}
