// An affine ceildiv rounds the exact quotient up, so -2^63 over 10 is negative.
// ARGS: -9223372036854775808
// RESULTS: [-922337203685477580]
func.func @main(%lowest: index) -> index {
  %tens = affine.apply affine_map<(v) -> (v ceildiv 10)>(%lowest)
  return %tens : index
}

// -----

// index.ceildivs rounds the exact quotient up, so -2^63 over 1024 is -2^53.
// ARGS: -9223372036854775808 ; 1024
// RESULTS: [-9007199254740992]
func.func @main(%lowest: index, %page: index) -> index {
  %pages = index.ceildivs %lowest, %page
  return %pages : index
}

// -----

// scf.index_switch compares the whole index, so 2^32 + 2 takes the default.
// ARGS: 4294967298
// RESULTS: [-1]
func.func @main(%code: index) -> i32 {
  %r = scf.index_switch %code -> i32
  case 2 {
    %two = arith.constant 200 : i32
    scf.yield %two : i32
  }
  default {
    %other = arith.constant -1 : i32
    scf.yield %other : i32
  }
  return %r : i32
}

// -----

// From 0 to 125 by 10 is 13 trips, although the next counter would not fit an i8.
// ARGS:
// RESULTS: [13]
func.func @main() -> i32 {
  %lower = arith.constant 0 : i8
  %upper = arith.constant 125 : i8
  %step = arith.constant 10 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %trips = scf.for %i = %lower to %upper step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %trips : i32
}

// -----

// The two neighbours of a tenth in f32, as bits.
// ARGS: 0.1
// RESULTS: [1036831948, 1036831949]
func.func @main(%x: f64) -> (i32, i32) {
  %below = arith.truncf %x downward : f64 to f32
  %above = arith.truncf %x upward : f64 to f32
  %below_bits = arith.bitcast %below : f32 to i32
  %above_bits = arith.bitcast %above : f32 to i32
  return %below_bits, %above_bits : i32, i32
}

// -----

// log1p and expm1 keep a tiny argument.
// ARGS: 1.0e-20
// RESULTS: [1.0, 1.0]
func.func @main(%x: f64) -> (f64, f64) {
  %log = math.log1p %x : f64
  %exp = math.expm1 %x : f64
  %a = arith.divf %log, %x : f64
  %b = arith.divf %exp, %x : f64
  return %a, %b : f64, f64
}

// -----

// The other rounding modes, on a negative number and on a tie.
// ARGS: -0.1 ; 1.00048828125
// RESULTS: [-1110651700, -1110651699, -1110651700, 15361, 15360]
func.func @main(%x: f64, %tie: f32) -> (i32, i32, i32, i16, i16) {
  %0 = arith.truncf %x toward_zero : f64 to f32
  %1 = arith.truncf %x downward : f64 to f32
  %2 = arith.truncf %x upward : f64 to f32
  %3 = arith.truncf %tie to_nearest_away : f32 to f16
  %4 = arith.truncf %tie to_nearest_even : f32 to f16
  %a = arith.bitcast %0 : f32 to i32
  %b = arith.bitcast %1 : f32 to i32
  %c = arith.bitcast %2 : f32 to i32
  %d = arith.bitcast %3 : f16 to i16
  %e = arith.bitcast %4 : f16 to i16
  return %a, %b, %c, %d, %e : i32, i32, i32, i16, i16
}

// -----

// An unsigned counter with bounds that are known only at run time: 200, 230.
// ARGS: -56 ; -6 ; 30
// RESULTS: [430]
func.func @main(%lower: i8, %upper: i8, %step: i8) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = scf.for unsigned %i = %lower to %upper step %step iter_args(%n = %zero) -> i32 : i8 {
    %wide = arith.extui %i : i8 to i32
    %next = arith.addi %n, %wide : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// Each division of the least integer rounds as its name says.
// ARGS: -128 ; 3
// RESULTS: [-42, -43, 43]
func.func @main(%x: i8, %y: i8) -> (i8, i8, i8) {
  %a = arith.ceildivsi %x, %y : i8
  %b = arith.floordivsi %x, %y : i8
  %c = arith.ceildivui %x, %y : i8
  return %a, %b, %c : i8, i8, i8
}

// -----

// Floats of 8 bits convert to and from wider ones, rounding to nearest.
// ARGS: 1.1 ; 300.0
// RESULTS: [1.125, 320.0, 2.25]
func.func @main(%x: f32, %y: f32) -> (f32, f32, f32) {
  %0 = arith.truncf %x : f32 to f8E4M3FN
  %1 = arith.truncf %y : f32 to f8E5M2
  %2 = arith.addf %0, %0 : f8E4M3FN
  %a = arith.extf %0 : f8E4M3FN to f32
  %b = arith.extf %1 : f8E5M2 to f32
  %c = arith.extf %2 : f8E4M3FN to f32
  return %a, %b, %c : f32, f32, f32
}

// -----

// Only some conversions would heed this layout.
// ERROR: the data layout makes 'index' 32 bits wide
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
  func.func @main() -> index {
    %size = index.sizeof
    return %size : index
  }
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

// -----

// A parallel loop whose counter would wrap makes two trips.
// ARGS: 9223372036854775800 ; 9223372036854775807
// RESULTS: [2]
func.func @main(%lower: index, %upper: index) -> i32 {
  %step = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.parallel (%i) = (%lower) to (%upper) step (%step) init (%zero) -> i32 {
    scf.reduce(%one : i32) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }
  }
  return %r : i32
}

// -----

// Bits are counted, and magnitudes taken, in vectors of several dimensions too.
// ARGS: -8
// RESULTS: [8, 28, 3]
func.func @main(%x: i32) -> (i32, i32, i32) {
  %v = vector.broadcast %x : i32 to vector<2x3xi32>
  %size = math.absi %v : vector<2x3xi32>
  %leading = math.ctlz %size : vector<2x3xi32>
  %trailing = math.cttz %size : vector<2x3xi32>
  %flat_size = vector.shape_cast %size : vector<2x3xi32> to vector<6xi32>
  %flat_leading = vector.shape_cast %leading : vector<2x3xi32> to vector<6xi32>
  %flat_trailing = vector.shape_cast %trailing : vector<2x3xi32> to vector<6xi32>
  %a = vector.reduction <maxsi>, %flat_size : vector<6xi32> into i32
  %b = vector.reduction <maxsi>, %flat_leading : vector<6xi32> into i32
  %c = vector.reduction <maxsi>, %flat_trailing : vector<6xi32> into i32
  return %a, %b, %c : i32, i32, i32
}
