func.func @softmax(%x: memref<2x5xf32>) -> memref<2x5xf32> {
  %y = memref.alloc() : memref<2x5xf32>
  linalg.softmax dimension(0) ins(%x : memref<2x5xf32>) outs(%y : memref<2x5xf32>)
  return %y : memref<2x5xf32>
}
