// Extents are added and multiplied as indices.
// ARGS: 7 ; 2
// RESULTS: [9, 14]
func.func @main(%a: index, %b: index) -> (index, index) {
  %s = shape.add %a, %b : index, index -> index
  %m = shape.mul %a, %b : index, index -> index
  return %s, %m : index, index
}

// -----

// Shapes are split, joined and reduced.
// ARGS: [2, 3, 4] ; -1
// RESULTS: [[2, 3], [4], 24]
func.func @main(%s: tensor<?xindex>, %at: index) -> (tensor<?xindex>, tensor<?xindex>, index) {
  %head, %tail = "shape.split_at"(%s, %at) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %one = arith.constant 1 : index
  %n = shape.reduce(%s, %one) : tensor<?xindex> -> index {
  ^bb0(%i: index, %e: index, %p: index):
    %q = arith.muli %e, %p : index
    shape.yield %q : index
  }
  return %head, %tail, %n : tensor<?xindex>, tensor<?xindex>, index
}

// -----

// An extent of 1 broadcasts to 0.
// ARGS: [1, 0] ; [5, 0, 1]
// RESULTS: [[5, 0, 0], true]
func.func @main(%a: tensor<?xindex>, %b: tensor<?xindex>) -> (tensor<?xindex>, i1) {
  %s = shape.broadcast %a, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %ok = shape.is_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
  return %s, %ok : tensor<?xindex>, i1
}

// -----

// A dimension is read through the shape dialect.
// ARGS: [[1, 2, 3]] ; 1
// RESULTS: [3, [1, 3]]
func.func @main(%t: tensor<?x?xf32>, %i: index) -> (index, tensor<?xindex>) {
  %d = shape.dim %t, %i : tensor<?x?xf32>, index -> index
  %s = shape.shape_of %t : tensor<?x?xf32> -> tensor<?xindex>
  %any = shape.any %s, %s : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %d, %any : index, tensor<?xindex>
}

// -----

// Sparse matrices multiply into a sparse one.
// ARGS: [[1, 0], [0, 2]] ; [[0, 3], [4, 0]]
// RESULTS: [[[0, 3], [8, 0]], 2]
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @main(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>) -> (tensor<2x2xf64>, index) {
  %sa = sparse_tensor.convert %a : tensor<2x2xf64> to tensor<2x2xf64, #CSR>
  %sb = sparse_tensor.convert %b : tensor<2x2xf64> to tensor<2x2xf64, #CSR>
  %e = tensor.empty() : tensor<2x2xf64, #CSR>
  %c = linalg.matmul ins(%sa, %sb : tensor<2x2xf64, #CSR>, tensor<2x2xf64, #CSR>) outs(%e : tensor<2x2xf64, #CSR>) -> tensor<2x2xf64, #CSR>
  %n = sparse_tensor.number_of_entries %c : tensor<2x2xf64, #CSR>
  %d = sparse_tensor.convert %c : tensor<2x2xf64, #CSR> to tensor<2x2xf64>
  return %d, %n : tensor<2x2xf64>, index
}

// -----

// Formats convert into each other: rows, columns, coordinates and blocks.
// ARGS: [[1, 0, 0, 2], [0, 0, 3, 0]]
// RESULTS: [[[1, 0, 0, 2], [0, 0, 3, 0]]]
#CSC = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton), crdWidth = 8, posWidth = 16}>
#BSR = #sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)}>
func.func @main(%a: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = sparse_tensor.convert %a : tensor<2x4xf32> to tensor<2x4xf32, #CSC>
  %1 = sparse_tensor.convert %0 : tensor<2x4xf32, #CSC> to tensor<2x4xf32, #COO>
  %2 = sparse_tensor.convert %1 : tensor<2x4xf32, #COO> to tensor<2x4xf32, #BSR>
  %3 = sparse_tensor.convert %2 : tensor<2x4xf32, #BSR> to tensor<2x4xf32>
  return %3 : tensor<2x4xf32>
}

// -----

// A sparse tensor is reshaped, sliced and transposed.
// ARGS: [[1, 0, 2], [0, 3, 0]]
// RESULTS: [[1, 0, 2, 0, 3, 0], [[1, 0], [0, 3], [2, 0]]]
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#V = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @main(%a: tensor<2x3xf32>) -> (tensor<6xf32>, tensor<3x2xf32>) {
  %s = sparse_tensor.convert %a : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
  %f = tensor.collapse_shape %s [[0, 1]] : tensor<2x3xf32, #CSR> into tensor<6xf32, #V>
  %d = sparse_tensor.convert %f : tensor<6xf32, #V> to tensor<6xf32>
  %e = tensor.empty() : tensor<3x2xf32>
  %t = linalg.transpose ins(%s : tensor<2x3xf32, #CSR>) outs(%e : tensor<3x2xf32>) permutation = [1, 0]
  return %d, %t : tensor<6xf32>, tensor<3x2xf32>
}

// -----

// An elementwise op on a sparse tensor gives the implicit zeros their value too.
// ARGS: [1, 0, -2] ; [0, 5, 1]
// RESULTS: [[1, 5, -1], [1, 0, -2]]
#V = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @main(%a: tensor<3xf32>, %b: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %s = sparse_tensor.convert %a : tensor<3xf32> to tensor<3xf32, #V>
  %t = sparse_tensor.convert %b : tensor<3xf32> to tensor<3xf32, #V>
  %e = tensor.empty() : tensor<3xf32>
  %sum = linalg.add ins(%s, %t : tensor<3xf32, #V>, tensor<3xf32, #V>) outs(%e : tensor<3xf32>) -> tensor<3xf32>
  %copy = linalg.copy ins(%s : tensor<3xf32, #V>) outs(%b : tensor<3xf32>) -> tensor<3xf32>
  return %sum, %copy : tensor<3xf32>, tensor<3xf32>
}

// -----

// Elementwise ops take sparse tensors.
// ARGS: [1, 0, -2]
// RESULTS: [[1, 0, 4]]
#V = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @main(%a: tensor<3xf32>) -> tensor<3xf32> {
  %s = sparse_tensor.convert %a : tensor<3xf32> to tensor<3xf32, #V>
  %m = arith.mulf %s, %s : tensor<3xf32, #V>
  %d = sparse_tensor.convert %m : tensor<3xf32, #V> to tensor<3xf32>
  return %d : tensor<3xf32>
}

// -----

// A sparse tensor is carried by a loop.
// ARGS: [1, 0, -2] ; 3
// RESULTS: [[8, 0, -16]]
#V = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @main(%a: tensor<3xf32>, %n: index) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s = sparse_tensor.convert %a : tensor<3xf32> to tensor<3xf32, #V>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %s) -> tensor<3xf32, #V> {
    %e = tensor.empty() : tensor<3xf32, #V>
    %y = linalg.add ins(%x, %x : tensor<3xf32, #V>, tensor<3xf32, #V>) outs(%e : tensor<3xf32, #V>) -> tensor<3xf32, #V>
    scf.yield %y : tensor<3xf32, #V>
  }
  %d = sparse_tensor.convert %r : tensor<3xf32, #V> to tensor<3xf32>
  return %d : tensor<3xf32>
}

// -----

// The maximum of a sparse vector counts its implicit zeros.
// ARGS: [-1, 0, -2]
// RESULTS: [0]
#V = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @main(%a: tensor<3xf32>) -> tensor<f32> {
  %s = sparse_tensor.convert %a : tensor<3xf32> to tensor<3xf32, #V>
  %low = arith.constant dense<-100.0> : tensor<f32>
  %m = linalg.reduce {arith.maximumf} ins(%s : tensor<3xf32, #V>) outs(%low : tensor<f32>) dimensions = [0]
  return %m : tensor<f32>
}

// -----

// So does its product.
// ARGS: [3, 0, 2]
// RESULTS: [0]
#V = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @main(%a: tensor<3xf32>) -> tensor<f32> {
  %s = sparse_tensor.convert %a : tensor<3xf32> to tensor<3xf32, #V>
  %one = arith.constant dense<1.0> : tensor<f32>
  %m = linalg.reduce {arith.mulf} ins(%s : tensor<3xf32, #V>) outs(%one : tensor<f32>) dimensions = [0]
  return %m : tensor<f32>
}

// -----

// A sparse constant is a sparse tensor's source.
// ARGS: [1, 2, 3]
// RESULTS: [[6, 5]]
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @main(%x: tensor<3xf32>) -> tensor<2xf32> {
  %c = arith.constant sparse<[[1, 0], [0, 2]], [5.0, 2.0]> : tensor<2x3xf32>
  %s = sparse_tensor.convert %c : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
  %z = arith.constant dense<0.0> : tensor<2xf32>
  %y = linalg.matvec ins(%s, %x : tensor<2x3xf32, #CSR>, tensor<3xf32>) outs(%z : tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Each channel has a scale and a zero point of its own.
// ARGS: [[1, 1], [-300, 300]]
// RESULTS: [[[3, 0], [-128, 127]]]
!q = !quant.uniform<i8:f32:1, {0.5:1, 0.25:-4}>
func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xi8> {
  %q = quant.qcast %x : tensor<2x2xf32> to tensor<2x2x!q>
  %i = quant.scast %q : tensor<2x2x!q> to tensor<2x2xi8>
  return %i : tensor<2x2xi8>
}

// -----

// Unsigned storage is read without a sign.
// ARGS: [-1, 0]
// RESULTS: [[63.5, -64]]
!q = !quant.uniform<u8:f32, 0.5:128>
func.func @main(%x: tensor<2xi8>) -> tensor<2xf32> {
  %q = quant.scast %x : tensor<2xi8> to tensor<2x!q>
  %f = quant.dcast %q : tensor<2x!q> to tensor<2xf32>
  return %f : tensor<2xf32>
}

// -----

// The transform of an impulse that is one step late.
// ARGS: [[[0, 1, 0, 0]]]
// RESULTS: [[[[1, 0, -1]]], [[[0, -1, 0]]]]
func.func @main(%x: tensor<1x1x4xf32>) -> (tensor<1x1x3xi32>, tensor<1x1x3xi32>) {
  %re, %im = tosa.rfft2d %x : (tensor<1x1x4xf32>) -> (tensor<1x1x3xf32>, tensor<1x1x3xf32>)
  %a = tosa.cast %re : (tensor<1x1x3xf32>) -> tensor<1x1x3xi32>
  %b = tosa.cast %im : (tensor<1x1x3xf32>) -> tensor<1x1x3xi32>
  return %a, %b : tensor<1x1x3xi32>, tensor<1x1x3xi32>
}

// -----

// Dynamic sizes broadcast at run time.
// ARGS: [[1], [2]] ; [[10, 20, 30]]
// RESULTS: [[[9, 19, 29], [8, 18, 28]]]
func.func @main(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = tosa.sub %b, %a : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// Casts that lose something are not folded away.
// ARGS: [300, -1] ; [1.5, 2.5]
// RESULTS: [[44, -1], [2, 2]]
func.func @main(%a: tensor<2xi32>, %f: tensor<2xf32>) -> (tensor<2xi32>, tensor<2xf32>) {
  %n = tosa.cast %a : (tensor<2xi32>) -> tensor<2xi8>
  %w = tosa.cast %n : (tensor<2xi8>) -> tensor<2xi32>
  %i = tosa.cast %f : (tensor<2xf32>) -> tensor<2xi32>
  %g = tosa.cast %i : (tensor<2xi32>) -> tensor<2xf32>
  return %w, %g : tensor<2xi32>, tensor<2xf32>
}

// -----

// Constants are cast as other values are.
// RESULTS: [[2, 4, 127, -128], [true, true]]
func.func @main() -> (tensor<4xi8>, tensor<2xi1>) {
  %a = "tosa.const"() <{values = dense<2.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %b = "tosa.const"() <{values = dense<3.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c = "tosa.const"() <{values = dense<300.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %d = "tosa.const"() <{values = dense<-300.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %e = "tosa.const"() <{values = dense<256> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.cast %a : (tensor<1xf32>) -> tensor<1xi8>
  %1 = tosa.cast %b : (tensor<1xf32>) -> tensor<1xi8>
  %2 = tosa.cast %c : (tensor<1xf32>) -> tensor<1xi8>
  %3 = tosa.cast %d : (tensor<1xf32>) -> tensor<1xi8>
  %r = tosa.concat %0, %1, %2, %3 {axis = 0 : i32} : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %t = tosa.cast %e : (tensor<2xi32>) -> tensor<2xi1>
  return %r, %t : tensor<4xi8>, tensor<2xi1>
}

// -----

// A value does not equal itself if it is NaN, and exp does not undo log.
// ARGS: [nan, -1]
// RESULTS: [[false, true], ["nan", "nan"], [false, true]]
func.func @main(%a: tensor<2xf32>) -> (tensor<2xi1>, tensor<2xf32>, tensor<2xi1>) {
  %e = tosa.equal %a, %a : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %l = tosa.log %a : (tensor<2xf32>) -> tensor<2xf32>
  %x = tosa.exp %l : (tensor<2xf32>) -> tensor<2xf32>
  %g = tosa.greater_equal %a, %a : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %e, %x, %g : tensor<2xi1>, tensor<2xf32>, tensor<2xi1>
}

// -----

// Two clamps that do not overlap give the bound of the second.
// ARGS: [-9, 9]
// RESULTS: [[5, 5]]
func.func @main(%a: tensor<2xf32>) -> tensor<2xf32> {
  %x = tosa.clamp %a {min_val = 0.0 : f32, max_val = 1.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  %y = tosa.clamp %x {min_val = 5.0 : f32, max_val = 6.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Constant integers divide towards zero, and a padded slice keeps its place.
// ARGS: [1, 2, 3]
// RESULTS: [[-3], [0, 1]]
func.func @main(%x: tensor<3xf32>) -> (tensor<1xi32>, tensor<2xf32>) {
  %a = "tosa.const"() <{values = dense<-7> : tensor<1xi32>}> : () -> tensor<1xi32>
  %b = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %q = tosa.intdiv %a, %b : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %w = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %at = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %n = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %p = tosa.pad %x, %w, %z : (tensor<3xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<7xf32>
  %s = tosa.slice %p, %at, %n : (tensor<7xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %q, %s : tensor<1xi32>, tensor<2xf32>
}
