// A broadcast that stretches, then reshaped, is not one that repeats.
// ARGS: [1, 2, 3, 4] ; 1
// RESULTS: [[[[1], [1]], [[2], [2]]]]
func.func @main(%t: tensor<4xi32>, %n: index) -> tensor<2x2x1xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %pad : tensor<4xi32>, vector<2xi32>
  %column = vector.shape_cast %v : vector<2xi32> to vector<2x1xi32>
  %twice = arith.muli %column, %column : vector<2x1xi32>
  %back = arith.divsi %twice, %column : vector<2x1xi32>
  %wide = vector.broadcast %back : vector<2x1xi32> to vector<2x2xi32>
  %r = vector.shape_cast %wide : vector<2x2xi32> to vector<2x2x1xi32>
  %empty = tensor.empty() : tensor<2x2x1xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0, %c0] : vector<2x2x1xi32>, tensor<2x2x1xi32>
  return %out : tensor<2x2x1xi32>
}

// -----

// Nor may a broadcast skip the reshape before it.
// ARGS: [1, 2, 3, 4] ; 1
// RESULTS: [[[1, 1], [2, 2]]]
func.func @main(%t: tensor<4xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %pad : tensor<4xi32>, vector<2xi32>
  %column = vector.shape_cast %v : vector<2xi32> to vector<2x1xi32>
  %r = vector.broadcast %column : vector<2x1xi32> to vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// A dead lane of a reduction keeps its start, even over a dimension of 1.
// ARGS: [1, 2, 3, 4] ; 1
// RESULTS: [[2, 2]]
func.func @main(%t: tensor<4xi32>, %n: index) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %pad : tensor<4xi32>, vector<2xi32>
  %row = vector.shape_cast %v : vector<2xi32> to vector<1x2xi32>
  %mask = vector.create_mask %n, %n : vector<1x2xi1>
  %r = vector.mask %mask { vector.multi_reduction <add>, %row, %v [0] : vector<1x2xi32> to vector<2xi32> } : vector<1x2xi1> -> vector<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %out = vector.transfer_write %r, %empty[%c0] : vector<2xi32>, tensor<2xi32>
  return %out : tensor<2xi32>
}

// -----

// A mask follows the order of the source, whichever dimensions the read skips.
// ARGS: [1, 2, 3, 4] ; 1
// RESULTS: [[[[3, -1]], [[3, -1]]]]
func.func @main(%t: tensor<4xi32>, %n: index) -> tensor<2x1x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %pad : tensor<4xi32>, vector<2xi32>
  %cube = tensor.expand_shape %t [[0, 1, 2]] output_shape [2, 2, 1] : tensor<4xi32> into tensor<2x2x1xi32>
  %mask = vector.create_mask %n, %n : vector<2x1xi1>
  %r = vector.transfer_read %cube[%n, %c0, %c0], %pad, %mask {in_bounds = [true, false, false], permutation_map = affine_map<(a, b, c) -> (0, c, a)>} : tensor<2x2x1xi32>, vector<2x1x2xi32>
  %empty = tensor.empty() : tensor<2x1x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0, %c0] : vector<2x1x2xi32>, tensor<2x1x2xi32>
  return %out : tensor<2x1x2xi32>
}

// -----

// The high half of a product of two constant indices.
// ARGS: 
// RESULTS: [0, 4]
func.func @main() -> (index, index) {
  %x = arith.constant 10283417 : index
  %y = arith.constant 8589934592 : index
  %low, %high = arith.mului_extended %x, %x : index
  %l, %h = arith.mului_extended %y, %y : index
  return %high, %h : index, index
}

// -----

// An op on a buffer that yields a constant is no copy of its input.
// ARGS: [1, 2]
// RESULTS: [0]
func.func @main(%m: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%m : memref<2xi32>) outs(%m : memref<2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %zero : i32
  }
  %r = memref.load %m[%c0] : memref<2xi32>
  return %r : i32
}

// -----

// An op that yields its init is no copy of its input either.
// ARGS: [1, 2] ; [3, 4]
// RESULTS: [[3, 4]]
func.func @main(%a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi32>) outs(%b : tensor<2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %old : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// A format with no infinity saturates.
// ARGS: 
// RESULTS: [-6.0]
func.func @main() -> f32 {
  %inf = arith.constant 0xFF800000 : f32
  %small = arith.truncf %inf : f32 to f4E2M1FN
  %r = arith.extf %small : f4E2M1FN to f32
  return %r : f32
}

// -----

// A view keeps its strides beside a buffer whose layout is tiled.
// ARGS: [[1, 2], [3, 4]] ; 7
// RESULTS: [4, 7]
func.func @main(%m: memref<2x2xi32>, %x: i32) -> (i32, i32) {
  %tiled = memref.alloc() : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  affine.store %x, %tiled[5] : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  %y = affine.load %tiled[5] : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  memref.dealloc %tiled : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  %column = memref.subview %m[0, 1] [2, 1] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[2], offset: 1>>
  %z = affine.load %column[1] : memref<2xi32, strided<[2], offset: 1>>
  return %z, %y : i32, i32
}

// -----

// An affine loop of one trip or none yields what it should.
// ARGS: 3
// RESULTS: [3, 7, 4]
func.func @main(%x: index) -> (index, index, index) {
  %c7 = arith.constant 7 : index
  %a = affine.for %i = 5 to 2 iter_args(%y = %x) -> index { affine.yield %c7 : index }
  %b:2 = affine.for %i = 0 to 3 iter_args(%y = %x, %z = %c7) -> (index, index) { affine.yield %z, %y : index, index }
  %c = affine.for %i = 0 to 5 step 2 iter_args(%y = %x) -> index { affine.yield %i : index }
  return %a, %b#0, %c : index, index, index
}

// -----

// The bits of an i1 vector in memory are one to a byte.
// ARGS: [true, false, true, true]
// RESULTS: [[1, 0, 1, 1]]
func.func @main(%t: tensor<4xi1>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %false = arith.constant false
  %v = vector.transfer_read %t[%c0], %false {in_bounds = [true]} : tensor<4xi1>, vector<4xi1>
  %w = arith.extui %v : vector<4xi1> to vector<4xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %r = vector.transfer_write %w, %empty[%c0] : vector<4xi32>, tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// Reductions of floats heed NaN and the sign of zero.
// ARGS: [-0.0, -0.0] ; 1
// RESULTS: [-2147483648, true, -2147483648]
func.func @main(%t: tensor<2xf32>, %n: index) -> (i32, i1, i32) {
  %c0 = arith.constant 0 : index
  %nan = arith.constant 0x7FC00000 : f32
  %v = vector.transfer_read %t[%c0], %nan : tensor<2xf32>, vector<2xf32>
  %sum = vector.reduction <add>, %v : vector<2xf32> into f32
  %bits = arith.bitcast %sum : f32 to i32
  %w = vector.transfer_read %t[%n], %nan : tensor<2xf32>, vector<2xf32>
  %max = vector.reduction <maximumf>, %w : vector<2xf32> into f32
  %is = arith.cmpf uno, %max, %max : f32
  %mask = vector.create_mask %n : vector<2xi1>
  %m = vector.mask %mask { vector.reduction <minimumf>, %w : vector<2xf32> into f32 } : vector<2xi1> -> f32
  %mb = arith.bitcast %m : f32 to i32
  return %bits, %is, %mb : i32, i1, i32
}

// -----

// A masked maximum of negative numbers is negative.
// ARGS: [-3.0, -2.0] ; 1
// RESULTS: [-3.0, -3.0]
func.func @main(%t: tensor<2xf32>, %n: index) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %t[%c0], %pad : tensor<2xf32>, vector<2xf32>
  %mask = vector.create_mask %n : vector<2xi1>
  %a = vector.mask %mask { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  %b = vector.mask %mask { vector.reduction <maxnumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %a, %b : f32, f32
}

// -----

// The bound of a mask is an index, of 64 bits.
// ARGS: 4294967296 ; -4294967295
// RESULTS: [4, 0]
func.func @main(%large: index, %negative: index) -> (i32, i32) {
  %a = vector.create_mask %large : vector<4xi1>
  %b = vector.create_mask %negative : vector<4xi1>
  %x = arith.extui %a : vector<4xi1> to vector<4xi32>
  %y = arith.extui %b : vector<4xi1> to vector<4xi32>
  %p = vector.reduction <add>, %x : vector<4xi32> into i32
  %q = vector.reduction <add>, %y : vector<4xi32> into i32
  return %p, %q : i32, i32
}

// -----

// A contraction combines by its kind, and widens its operands first.
// ARGS: [100, 100]
// RESULTS: [20000, 10000]
func.func @main(%t: tensor<2xi8>) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i8
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : tensor<2xi8>, vector<2xi8>
  %w = arith.extsi %v : vector<2xi8> to vector<2xi32>
  %a = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %zero : vector<2xi8>, vector<2xi8> into i32
  %b = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %w, %w, %zero : vector<2xi32>, vector<2xi32> into i32
  return %a, %b : i32, i32
}

// -----

// So does a product of matrices.
// ARGS: [[1, 2], [3, 4]]
// RESULTS: [[[6, 8], [12, 16]]]
func.func @main(%t: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %a = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<maxsi>} %v, %v, %v : vector<2x2xi32>, vector<2x2xi32> into vector<2x2xi32>
  %r = vector.transfer_write %a, %t[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// An integer power with a wide exponent.
// ARGS: -1.0 ; 4294967297 ; 2.0 ; 4294967296
// RESULTS: [-1.0, true]
func.func @main(%x: f64, %n: i64, %y: f64, %m: i64) -> (f64, i1) {
  %a = math.fpowi %x, %n : f64, i64
  %b = math.fpowi %y, %m : f64, i64
  %inf = math.isinf %b : f64
  return %a, %inf : f64, i1
}

// -----

// Counting the zeros of zero, and the magnitude of the least integer.
// ARGS: 0 ; -128
// RESULTS: [8, 8, -128]
func.func @main(%x: i8, %y: i8) -> (i8, i8, i8) {
  %a = math.ctlz %x : i8
  %b = math.cttz %x : i8
  %c = math.absi %y : i8
  return %a, %b, %c : i8, i8, i8
}

// -----

// Elements of an odd width take whole bytes, in a copy too.
// ARGS: 5
// RESULTS: [5]
func.func @main(%x: i32) -> i32 {
  %c2 = arith.constant 2 : index
  %small = arith.trunci %x : i32 to i24
  %a = memref.alloca() : memref<3xi24>
  %b = memref.alloca() : memref<3xi24>
  linalg.fill ins(%small : i24) outs(%a : memref<3xi24>)
  memref.copy %a, %b : memref<3xi24> to memref<3xi24>
  %c0 = arith.constant 0 : index
  %v = vector.load %b[%c0] : memref<3xi24>, vector<3xi24>
  %y = vector.extract %v[2] : i24 from vector<3xi24>
  %r = arith.extsi %y : i24 to i32
  return %r : i32
}
