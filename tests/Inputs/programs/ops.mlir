// memref.alloc may have a strided layout, here rows padded to 8 elements.
// ARGS: 2.5 ; 2 ; 4
// RESULTS: [7.5]
func.func @main(%v: f32, %r: index, %c: index) -> f32 {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5.0 : f32
  %padded = memref.alloc() : memref<3x5xf32, strided<[8, 1]>>
  memref.store %five, %padded[%c0, %c0] : memref<3x5xf32, strided<[8, 1]>>
  memref.store %v, %padded[%r, %c] : memref<3x5xf32, strided<[8, 1]>>
  %a = memref.load %padded[%c0, %c0] : memref<3x5xf32, strided<[8, 1]>>
  %b = memref.load %padded[%r, %c] : memref<3x5xf32, strided<[8, 1]>>
  %sum = arith.addf %a, %b : f32
  memref.dealloc %padded : memref<3x5xf32, strided<[8, 1]>>
  return %sum : f32
}

// -----

// async.await gives the value that its async.execute yields, here 6 * 6.
// ARGS: 6
// RESULTS: [36]
func.func @main(%side: i32) -> i32 {
  %done, %future = async.execute -> !async.value<i32> {
    %area = arith.muli %side, %side : i32
    async.yield %area : i32
  }
  %r = async.await %future : !async.value<i32>
  return %r : i32
}

// -----

// A transform schedule beside the payload is not part of the program, so @main just adds its
// arguments.
// ARGS: [1, 2, 3, 4] ; [10, 20, 30, 40]
// RESULTS: [[11.0, 22.0, 33.0, 44.0]]
module attributes {transform.with_named_sequence} {
  func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
    %init = tensor.empty() : tensor<4xf32>
    %sum = linalg.add ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
    return %sum : tensor<4xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %adds = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %adds tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// math.ipowi takes index operands, and 3 to the 4th is 81.
// ARGS: 3 ; 4
// RESULTS: [81]
func.func @main(%fanout: index, %depth: index) -> index {
  %leaves = math.ipowi %fanout, %depth : index
  return %leaves : index
}

// -----

// A masked transfer_write may skip an inner dimension of its destination, and writes only the live
// lanes.
// ARGS: dense<0> : tensor<2x2x3xi32> ; 1 ; 2
// RESULTS: [[[[1, 2, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 0]]]]
func.func @main(%cube: tensor<?x2x3xi32>, %rows: index, %cols: index) -> tensor<?x2x3xi32> {
  %z = arith.constant 0 : index
  %sheet = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %live = vector.create_mask %rows, %cols : vector<2x3xi1>
  %out = vector.transfer_write %sheet, %cube[%z, %z, %z], %live
      {permutation_map = affine_map<(a, b, c) -> (a, c)>, in_bounds = [true, true]} : vector<2x3xi32>, tensor<?x2x3xi32>
  return %out : tensor<?x2x3xi32>
}

// -----

// A CSR matrix holds the same values as the dense one it was converted from, so the product is the
// usual one.
// ARGS: [[2, 0, 0], [0, 0, 5], [1, 0, 3]] ; [1, 10, 100]
// RESULTS: [[2.0, 500.0, 301.0]]
#rows = #sparse_tensor.encoding<{map = (r, c) -> (r : dense, c : compressed)}>
func.func @main(%dense: tensor<3x3xf64>, %x: tensor<3xf64>) -> tensor<3xf64> {
  %zeros = arith.constant dense<0.0> : tensor<3xf64>
  %a = sparse_tensor.convert %dense : tensor<3x3xf64> to tensor<3x3xf64, #rows>
  %y = linalg.matvec ins(%a, %x : tensor<3x3xf64, #rows>, tensor<3xf64>) outs(%zeros : tensor<3xf64>) -> tensor<3xf64>
  bufferization.dealloc_tensor %a : tensor<3x3xf64, #rows>
  return %y : tensor<3xf64>
}

// -----

// tosa.max_pool2d on ui8 takes the unsigned maximum of each window, and upstream lowers it.
// ARGS: [[[[3], [200], [17], [90]], [[130], [5], [64], [12]]]]
// RESULTS: [[[[[200], [90]]]]]
func.func @main(%image: tensor<1x2x4x1xui8>) -> tensor<1x1x2x1xui8> {
  %peaks = tosa.max_pool2d %image {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x2x4x1xui8>) -> tensor<1x1x2x1xui8>
  return %peaks : tensor<1x1x2x1xui8>
}

// -----

// An inclusive vector.scan with add gives the running sums.
// ARGS: [3, 1, 4, 1, 5]
// RESULTS: [[3, 4, 8, 9, 14]]
func.func @main(%counts: tensor<5xi32>) -> tensor<5xi32> {
  %origin = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %start = arith.constant dense<0> : vector<i32>
  %v = vector.transfer_read %counts[%origin], %pad {in_bounds = [true]} : tensor<5xi32>, vector<5xi32>
  %running, %last = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 0 : i64} : vector<5xi32>, vector<i32>
  %init = tensor.empty() : tensor<5xi32>
  %out = vector.transfer_write %running, %init[%origin] {in_bounds = [true]} : vector<5xi32>, tensor<5xi32>
  return %out : tensor<5xi32>
}

// -----

// A part of a concatenation may be empty.
// ARGS: [] ; [2, 3]
// RESULTS: [[2.0, 3.0]]
func.func @main(%a: tensor<0xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %r = tensor.concat dim(0) %b, %a : (tensor<2xf32>, tensor<0xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// One dimension may expand into two dynamic ones.
// ARGS: [1, 2, 3, 4, 5, 6] ; 2 ; 3
// RESULTS: [[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]
func.func @main(%a: tensor<?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %e = tensor.expand_shape %a [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %e : tensor<?x?xf32>
}

// -----

// A buffer may be in another memory space.
// ARGS: 2 ; 1
// RESULTS: [2.0]
func.func @main(%x: f32, %i: index) -> f32 {
  %m = memref.alloc() : memref<4xf32, 1>
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32, 1>)
  %y = memref.load %m[%i] : memref<4xf32, 1>
  memref.dealloc %m : memref<4xf32, 1>
  return %y : f32
}
