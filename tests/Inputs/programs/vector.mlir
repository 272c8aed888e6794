// Interleaving and its inverse, in two dimensions.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[2, 1, 2, 1], [4, 3, 4, 3]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x4xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %e, %o = vector.deinterleave %v : vector<2x2xi32> -> vector<2x1xi32>
  %s = vector.interleave %o, %e : vector<2x1xi32> -> vector<2x2xi32>
  %z = arith.constant dense<0> : vector<2x4xi32>
  %h = vector.insert_strided_slice %s, %z {offsets = [0, 0], strides = [1, 1]} : vector<2x2xi32> into vector<2x4xi32>
  %r = vector.insert_strided_slice %s, %h {offsets = [0, 2], strides = [1, 1]} : vector<2x2xi32> into vector<2x4xi32>
  %empty = tensor.empty() : tensor<2x4xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x4xi32>, tensor<2x4xi32>
  return %out : tensor<2x4xi32>
}

// -----

// Rows and elements, picked at compile time and at run time.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[4, 3], [2, 1]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %s = vector.shuffle %v, %v [1, 2] : vector<2x2xi32>, vector<2x2xi32>
  %e:4 = vector.to_elements %s : vector<2x2xi32>
  %f = vector.from_elements %e#1, %e#0, %e#3, %e#3 : vector<2x2xi32>
  %r = vector.insert %e#2, %f[1, %n] : i32 into vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// A row at a position that is known only at run time.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[3, 4], [3, 4]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %row = vector.extract %v[%n] : vector<2xi32> from vector<2x2xi32>
  %i = arith.subi %n, %n : index
  %r = vector.insert %row, %v[%i] : vector<2xi32> into vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// The bits of two rows, and a slice of them.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[1], [3]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x1xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %h = vector.bitcast %v : vector<2x2xi32> to vector<2x4xi16>
  %s = vector.extract_strided_slice %h {offsets = [0, 0], sizes = [2, 1], strides = [1, 1]} : vector<2x4xi16> to vector<2x1xi16>
  %r = arith.extsi %s : vector<2x1xi16> to vector<2x1xi32>
  %empty = tensor.empty() : tensor<2x1xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x1xi32>, tensor<2x1xi32>
  return %out : tensor<2x1xi32>
}

// -----

// An outer product with a step, and a fused multiply-add.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[1, 27], [3, 68]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %row = vector.extract %v[1] : vector<2xi32> from vector<2x2xi32>
  %step = vector.step : vector<2xindex>
  %s = arith.index_cast %step : vector<2xindex> to vector<2xi32>
  %p = vector.outerproduct %row, %s, %v : vector<2xi32>, vector<2xi32>
  %a = arith.sitofp %p : vector<2x2xi32> to vector<2x2xf32>
  %b = arith.sitofp %v : vector<2x2xi32> to vector<2x2xf32>
  %f = vector.fma %a, %a, %b : vector<2x2xf32>
  %g = arith.fptosi %f : vector<2x2xf32> to vector<2x2xi32>
  %left = vector.constant_mask [2, 1] : vector<2x2xi1>
  %r = arith.select %left, %v, %g : vector<2x2xi1>, vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// A gather in two dimensions, from a tensor.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[4, 2], [3, 4]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %mask = vector.create_mask %n, %n : vector<2x2xi1>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %at = arith.constant dense<[[3, 2], [1, 0]]> : vector<2x2xi32>
  %r = vector.gather %flat[%c0] [%at], %mask, %v : tensor<4xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// A scatter in two dimensions.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[1, 2], [3, 1]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %mask = vector.create_mask %n, %n : vector<2x2xi1>
  %m = memref.alloca() : memref<2x2xi32>
  vector.store %v, %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xi32> into memref<4xi32>
  %at = arith.constant dense<[[3, 2], [1, 0]]> : vector<2x2xi32>
  vector.scatter %flat[%c0] [%at], %mask, %v : memref<4xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32>
  %r = vector.load %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// Masked loads and stores.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[1, 4], [2, 4]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %m = memref.alloca() : memref<2x2xi32>
  vector.store %v, %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  %row = vector.extract %v[1] : vector<2xi32> from vector<2x2xi32>
  %odd = arith.constant dense<[false, true]> : vector<2xi1>
  %l = vector.maskedload %m[%c0, %c0], %odd, %row : memref<2x2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.maskedstore %m[%c0, %c0], %odd, %row : memref<2x2xi32>, vector<2xi1>, vector<2xi32>
  vector.compressstore %m[%n, %c0], %odd, %l : memref<2x2xi32>, vector<2xi1>, vector<2xi32>
  %r = vector.load %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// An expanding load fills the live lanes in order.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[3, 1]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %m = memref.alloca() : memref<2x2xi32>
  vector.store %v, %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  %row = vector.extract %v[1] : vector<2xi32> from vector<2x2xi32>
  %odd = arith.constant dense<[false, true]> : vector<2xi1>
  %r = vector.expandload %m[%c0, %c0], %odd, %row : memref<2x2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %out = vector.transfer_write %r, %empty[%c0] : vector<2xi32>, tensor<2xi32>
  return %out : tensor<2xi32>
}

// -----

// A buffer seen as one vector.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[1, 2, 3, 4]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %m = memref.alloca() : memref<2x2xi32>
  vector.store %v, %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  %whole = vector.type_cast %m : memref<2x2xi32> to memref<vector<2x2xi32>>
  %w = memref.load %whole[] : memref<vector<2x2xi32>>
  %r = vector.shape_cast %w : vector<2x2xi32> to vector<4xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %out = vector.transfer_write %r, %empty[%c0] : vector<4xi32>, tensor<4xi32>
  return %out : tensor<4xi32>
}

// -----

// A masked read that transposes.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[1, -1], [2, -1]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %c2 = arith.constant 2 : index
  %mask = vector.create_mask %n, %c2 : vector<2x2xi1>
  %r = vector.transfer_read %t[%c0, %c0], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<2x2xi32>, vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// A masked read that broadcasts.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[1, 1], [-1, -1]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %mask = vector.create_mask %n : vector<2xi1>
  %r = vector.transfer_read %t[%c0, %c0], %pad, %mask {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : tensor<2x2xi32>, vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// A masked reduction leaves out the dead lanes.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[4, 4]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %mask = vector.create_mask %n, %n : vector<2x2xi1>
  %row = vector.extract %v[1] : vector<2xi32> from vector<2x2xi32>
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %row [1] : vector<2x2xi32> to vector<2xi32> } : vector<2x2xi1> -> vector<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %out = vector.transfer_write %r, %empty[%c0] : vector<2xi32>, tensor<2xi32>
  return %out : tensor<2xi32>
}

// -----

// So does a masked contraction.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[2, 4], [6, 10]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %c2 = arith.constant 2 : index
  %mask = vector.create_mask %c2, %c2, %n : vector<2x2x2xi1>
  %r = vector.mask %mask {
    vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                     iterator_types = ["parallel", "parallel", "reduction"]} %v, %v, %v : vector<2x2xi32>, vector<2x2xi32> into vector<2x2xi32>
  } : vector<2x2x2xi1> -> vector<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// An exclusive scan along the rows.
// ARGS: [[1, 2], [3, 4]] ; 1
// RESULTS: [[[3, 3], [4, 12]]]
func.func @main(%t: tensor<2x2xi32>, %n: index) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  %row = vector.extract %v[1] : vector<2xi32> from vector<2x2xi32>
  %r, %last = vector.scan <mul>, %v, %row {inclusive = false, reduction_dim = 1} : vector<2x2xi32>, vector<2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %out = vector.transfer_write %r, %empty[%c0, %c0] : vector<2x2xi32>, tensor<2x2xi32>
  return %out : tensor<2x2xi32>
}

// -----

// A full mask on a write that has no result.
// ARGS: [1, 2]
// RESULTS: [7]
func.func @main(%m: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %full = arith.constant dense<true> : vector<2xi1>
  %v = arith.constant dense<7> : vector<2xi32>
  vector.mask %full { vector.transfer_write %v, %m[%c0] : vector<2xi32>, memref<2xi32> } : vector<2xi1>
  %r = memref.load %m[%c0] : memref<2xi32>
  return %r : i32
}

// -----

// The one lane of a reduction is masked off.
// ARGS: 5 ; 0
// RESULTS: [5]
func.func @main(%start: i32, %n: index) -> i32 {
  %mask = vector.create_mask %n : vector<1xi1>
  %v = arith.constant dense<7> : vector<1xi32>
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %start [0] : vector<1xi32> to i32 } : vector<1xi1> -> i32
  return %r : i32
}
