// An extract_slice may drop any of its unit dimensions, here the last.
// ARGS: [[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]
// RESULTS: [[[8, 10, 12]]]
func.func @main(%cube: tensor<2x3x2xi32>) -> tensor<1x?xi32> {
  %n = arith.constant 3 : index
  %line = tensor.extract_slice %cube[1, 0, 1] [1, %n, 1] [1, 1, 1] : tensor<2x3x2xi32> to tensor<1x?xi32>
  return %line : tensor<1x?xi32>
}

// -----

// An insert_slice may drop any of its unit dimensions, here the third.
// ARGS: [[[1, 2], [3, 4], [5, 6]]] ; dense<0> : tensor<1x3x2x2xi32>
// RESULTS: [[[[[0, 0], [1, 2]], [[0, 0], [3, 4]], [[0, 0], [5, 6]]]]]
func.func @main(%patch: tensor<1x?x2xi32>, %frames: tensor<1x3x2x2xi32>) -> tensor<1x3x2x2xi32> {
  %rows = arith.constant 3 : index
  %out = tensor.insert_slice %patch into %frames[0, 0, 1, 0] [1, %rows, 1, 2] [1, 1, 1, 1] : tensor<1x?x2xi32> into tensor<1x3x2x2xi32>
  return %out : tensor<1x3x2x2xi32>
}

// -----

// A slice of an unpacked tensor may shorten any dimension, here the untiled rows.
// ARGS: [[[1, 2], [3, 4]], [[5, 6], [7, 8]], [[9, 10], [11, 12]]]
// RESULTS: [[[1, 2, 3, 4], [5, 6, 7, 8]]]
func.func @main(%tiles: tensor<3x2x2xi32>) -> tensor<2x4xi32> {
  %init = tensor.empty() : tensor<3x4xi32>
  %plain = linalg.unpack %tiles inner_dims_pos = [1] inner_tiles = [2] into %init : tensor<3x2x2xi32> -> tensor<3x4xi32>
  %top = tensor.extract_slice %plain[0, 0] [2, 4] [1, 1] : tensor<3x4xi32> to tensor<2x4xi32>
  return %top : tensor<2x4xi32>
}

// -----

// Adding n to the last index of its full tiles, (n floordiv t) * t - 1, gives 38 + 34 = 72 for n =
// 38 and t = 5.
// ARGS: 38 ; 5
// RESULTS: [72]
func.func @main(%n: index, %tile: index) -> index {
  %last = affine.apply affine_map<()[n, t] -> ((n floordiv t) * t - 1)>()[%n, %tile]
  %total = affine.apply affine_map<()[a, b] -> (a + b)>()[%n, %last]
  return %total : index
}

// -----

// Each float op rounds, so adding and then subtracting 2^53 + 2^53 i turns 0.75 + 2.5i into 0 +
// 2i.
// ARGS: [0.75, 2.5] ; [9007199254740992.0, 9007199254740992.0]
// RESULTS: [[0.0, 2.0]]
func.func @main(%sample: complex<f64>, %bias: complex<f64>) -> complex<f64> {
  %lifted = complex.add %sample, %bias : complex<f64>
  %snapped = complex.sub %lifted, %bias : complex<f64>
  return %snapped : complex<f64>
}

// -----

// -0 + 0 is +0, so the sign of the sum's imaginary part is +1.
// ARGS: -4.0 ; -0.0
// RESULTS: [1.0]
func.func @main(%re: f64, %im: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %zero = complex.constant [0.0, 0.0] : complex<f64>
  %z = complex.create %re, %im : complex<f64>
  %normal = complex.add %z, %zero : complex<f64>
  %part = complex.im %normal : complex<f64>
  %sign = math.copysign %one, %part : f64
  return %sign : f64
}

// -----

// complex.log gives the principal value, so the phase of log(exp(0.25 + 5i)) is 5 - 2 pi, or -128
// hundredths.
// ARGS: 0.25 ; 5.0
// RESULTS: [-128]
func.func @main(%gain: f64, %phase: f64) -> i32 {
  %hundred = arith.constant 100.0 : f64
  %z = complex.create %gain, %phase : complex<f64>
  %wave = complex.exp %z : complex<f64>
  %back = complex.log %wave : complex<f64>
  %wrapped = complex.im %back : complex<f64>
  %scaled = arith.mulf %wrapped, %hundred : f64
  %rounded = math.roundeven %scaled : f64
  %hundredths = arith.fptosi %rounded : f64 to i32
  return %hundredths : i32
}

// -----

// linalg.index belongs to the nearest linalg op, so element i is 100 i plus the sum of j * w[j],
// which is 20.
// ARGS: [1, 2, 3, 4]
// RESULTS: [[20, 120, 220]]
func.func @main(%weights: tensor<4xi64>) -> tensor<3xi64> {
  %hundred = arith.constant 100 : i64
  %init = tensor.empty() : tensor<3xi64>
  %scores = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%init : tensor<3xi64>) {
  ^bb0(%unused: i64):
    %i = linalg.index 0 : index
    %row = arith.index_cast %i : index to i64
    %base = arith.muli %row, %hundred : i64
    %seed = tensor.from_elements %base : tensor<i64>
    %moment = linalg.generic {indexing_maps = [affine_map<(j) -> (j)>, affine_map<(j) -> ()>], iterator_types = ["reduction"]}
        ins(%weights : tensor<4xi64>) outs(%seed : tensor<i64>) {
    ^bb0(%w: i64, %acc: i64):
      %j = linalg.index 0 : index
      %col = arith.index_cast %j : index to i64
      %term = arith.muli %col, %w : i64
      %sum = arith.addi %acc, %term : i64
      linalg.yield %sum : i64
    } -> tensor<i64>
    %score = tensor.extract %moment[] : tensor<i64>
    linalg.yield %score : i64
  } -> tensor<3xi64>
  return %scores : tensor<3xi64>
}

// -----

// Each parallel_insert_slice writes the shared output that it names, whatever their order.
// ARGS: [1, 2] ; [30, 40]
// RESULTS: [[1, 2], [30, 40]]
func.func @main(%left: tensor<2xi32>, %right: tensor<2xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %blank = arith.constant dense<0> : tensor<2xi32>
  %open = tensor.cast %blank : tensor<2xi32> to tensor<?xi32>
  %r:2 = scf.forall (%i) in (2) shared_outs(%first = %open, %second = %open) -> (tensor<?xi32>, tensor<?xi32>) {
    %l = tensor.extract_slice %left[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
    %m = tensor.extract_slice %right[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %m into %second[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
      tensor.parallel_insert_slice %l into %first[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
    }
  }
  return %r#0, %r#1 : tensor<?xi32>, tensor<?xi32>
}

// -----

// index_cast to i16 truncates and the cast back sign-extends, so 100000 becomes -31072.
// ARGS: 100000
// RESULTS: [-31072]
func.func @main(%position: index) -> index {
  %short = arith.index_cast %position : index to i16
  %again = arith.index_cast %short : i16 to index
  return %again : index
}

// -----

// index_castui to i32 truncates and the cast back zero-extends, so 2^32 + 19 becomes 19.
// ARGS: 4294967315
// RESULTS: [19]
func.func @main(%ticket: index) -> index {
  %low = arith.index_castui %ticket : index to i32
  %again = arith.index_castui %low : i32 to index
  return %again : index
}

// -----

// index.sub wraps, so 3 - 10 is a huge unsigned number and is above zero.
// ARGS: 3 ; 10
// RESULTS: [1]
func.func @main(%head: index, %tail: index) -> i32 {
  %zero = index.constant 0
  %pending = index.sub %head, %tail
  %any = index.cmp ugt(%pending, %zero)
  %r = arith.extui %any : i1 to i32
  return %r : i32
}

// -----

// Lanes that a transfer_read's mask switches off hold the padding, so the last three results are
// -9.
// ARGS: [1, 2, 3, 4, 5, 6] ; 3
// RESULTS: [[1.0, 2.0, 3.0, -9.0, -9.0, -9.0]]
func.func @main(%signal: tensor<6xf32>, %valid: index) -> tensor<6xf32> {
  %origin = arith.constant 0 : index
  %filler = arith.constant -9.0 : f32
  %live = vector.create_mask %valid : vector<6xi1>
  %lanes = vector.transfer_read %signal[%origin], %filler, %live {in_bounds = [true]} : tensor<6xf32>, vector<6xf32>
  %init = tensor.empty() : tensor<6xf32>
  %padded = vector.transfer_write %lanes, %init[%origin] {in_bounds = [true]} : vector<6xf32>, tensor<6xf32>
  return %padded : tensor<6xf32>
}

// -----

// A loop-carried tensor<?xi32> may change its size, so trips that append 0, 1 and 2 elements to
// two give five.
// ARGS: [4, 9] ; 3
// RESULTS: [[4, 9, 1, 1, 1]]
func.func @main(%seed: tensor<2xi32>, %trips: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %item = arith.constant 1 : i32
  %start = tensor.cast %seed : tensor<2xi32> to tensor<?xi32>
  %list = scf.for %t = %c0 to %trips step %c1 iter_args(%so_far = %start) -> tensor<?xi32> {
    %longer = tensor.pad %so_far low[0] high[%t] {
    ^bb0(%p: index):
      tensor.yield %item : i32
    } : tensor<?xi32> to tensor<?xi32>
    scf.yield %longer : tensor<?xi32>
  }
  return %list : tensor<?xi32>
}

// -----

// An i8 loop from -90 to 110 runs 200 times although 200 does not fit in a signed i8.
// ARGS: 3
// RESULTS: [600]
func.func @main(%gain: i32) -> i32 {
  %from = arith.constant -90 : i8
  %to = arith.constant 110 : i8
  %by = arith.constant 1 : i8
  %zero = arith.constant 0 : i32
  %total = scf.for %level = %from to %to step %by iter_args(%sum = %zero) -> i32 : i8 {
    %more = arith.addi %sum, %gain : i32
    scf.yield %more : i32
  }
  return %total : i32
}

// -----

// The first truncation may drop bits and the nuw one drops none, so 0x700000029 has the tag 41 and
// the result is 1.
// ARGS: 30064771113
// RESULTS: [1]
func.func @main(%packed: i64) -> i32 {
  %wanted = arith.constant 41 : i16
  %low = arith.trunci %packed : i64 to i32
  %tag = arith.trunci %low overflow<nuw> : i32 to i16
  %match = arith.cmpi eq, %tag, %wanted : i16
  %r = arith.extui %match : i1 to i32
  return %r : i32
}

// -----

// While the loop goes on, both copies of the scf.if result hold its then value, so the sum is 3 +
// 9 + 27 = 39.
// ARGS: 20
// RESULTS: [-50, 39]
func.func @main(%limit: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %stop = arith.constant -50 : i32
  %r:3 = scf.while (%power = %one, %sum = %zero) : (i32, i32) -> (i32, i32, i32) {
    %more = arith.cmpi slt, %power, %limit : i32
    %next = scf.if %more -> i32 {
      %tripled = arith.muli %power, %three : i32
      scf.yield %tripled : i32
    } else {
      scf.yield %stop : i32
    }
    scf.condition(%more) %next, %next, %sum : i32, i32, i32
  } do {
  ^bb0(%carried: i32, %term: i32, %so_far: i32):
    %grown = arith.addi %so_far, %term : i32
    scf.yield %carried, %grown : i32, i32
  }
  return %r#0, %r#2 : i32, i32
}

// -----

// x < x is false, but no constant has a dynamic shape.
// ARGS: [2, 3]
// RESULTS: [[false, false]]
func.func @main(%a: tensor<?xi32>) -> tensor<?xi1> {
  %r = arith.cmpi ult, %a, %a : tensor<?xi32>
  return %r : tensor<?xi1>
}

// -----

// The slice drops its third dimension, and keeps its first.
// ARGS: [[[[0, 0, 0], [1, 2, 3]], [[7, 7, 7], [4, 5, 6]]]]
// RESULTS: [[[[1, 2, 3], [4, 5, 6]]]]
func.func @main(%d: tensor<?x?x?x?xi32>) -> tensor<1x2x3xi32> {
  %r = tensor.extract_slice %d[0, 0, 1, 0] [1, 2, 1, 3] [1, 1, 1, 1] : tensor<?x?x?x?xi32> to tensor<1x2x3xi32>
  return %r : tensor<1x2x3xi32>
}

// -----

// A result has the size of its init, not one that follows from the map.
// ARGS: [1, 2] ; [10, 20, 30] ; 7
// RESULTS: [[11.0, 20.0, 32.0], [7.0, 7.0, 7.0]]
func.func @main(%a: tensor<2xf64>, %init: tensor<?xf64>, %x: f64) -> (tensor<?xf64>, tensor<?xf64>) {
  %w = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf64>) outs(%init : tensor<?xf64>) {
  ^bb0(%in: f64, %out: f64):
    %s = arith.addf %in, %out : f64
    linalg.yield %s : f64
  } -> tensor<?xf64>
  %r = linalg.fill ins(%x : f64) outs(%w : tensor<?xf64>) -> tensor<?xf64>
  return %w, %r : tensor<?xf64>, tensor<?xf64>
}

// -----

// -0 + 0 is +0, infinity times 0 is not 0, and negating -128 saturates.
// ARGS: [-0.0] ; [-128]
// RESULTS: [[0], [false], [-127]]
func.func @main(%x: tensor<1xf32>, %i: tensor<1xi8>) -> (tensor<1xi32>, tensor<1xi1>, tensor<1xi8>) {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %none = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %sum = tosa.add %x, %zero : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %bits = tensor.bitcast %sum : tensor<1xf32> to tensor<1xi32>
  %inf = tosa.reciprocal %x : (tensor<1xf32>) -> tensor<1xf32>
  %nan = tosa.mul %inf, %zero, %none : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  %is_zero = tosa.equal %nan, %zero : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
  %n = tosa.negate %i, %none, %none : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %m = tosa.negate %n, %none, %none : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  return %bits, %is_zero, %m : tensor<1xi32>, tensor<1xi1>, tensor<1xi8>
}

// -----

// Quantizing rounds, so dequantizing doesn't undo it.
// ARGS: 5.0
// RESULTS: [4.0]
!q = !quant.uniform<i8:f32, 4.0>
func.func @main(%x: f32) -> f32 {
  %q = quant.qcast %x : f32 to !q
  %y = quant.dcast %q : !q to f32
  return %y : f32
}

// -----

// 2^24 + 2^16 + 1 rounds down to a tie in f32, and that to the even bf16 below.
// ARGS: 16842753
// RESULTS: [16777216]
func.func @main(%i: i32) -> i32 {
  %single = arith.sitofp %i : i32 to f32
  %half = arith.truncf %single : f32 to bf16
  %back = arith.fptosi %half : bf16 to i32
  return %back : i32
}

// -----

// A copy onto the diagonal is not its input.
// ARGS: [[1, 2], [3, 4]] ; [[5, 6], [7, 8]]
// RESULTS: [[[1, 6], [7, 4]]]
#diagonal = affine_map<(i) -> (i, i)>
func.func @main(%a: tensor<2x2xi32>, %b: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%a : tensor<2x2xi32>) outs(%b : tensor<2x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// Flattening and expanding again gives the same type, but other sizes.
// ARGS: [[1, 2, 3], [4, 5, 6]] ; 3 ; 2
// RESULTS: [[[1, 2], [3, 4], [5, 6]]]
func.func @main(%a: tensor<?x?xi32>, %m: index, %n: index) -> tensor<?x?xi32> {
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [%m, %n] : tensor<?xi32> into tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// The first sum wraps, so the two may not merge into one that promises not to.
// ARGS: 100
// RESULTS: [0]
func.func @main(%x: i8) -> i32 {
  %hundred = arith.constant 100 : i8
  %one = arith.constant 1 : i8
  %wrapped = arith.addi %x, %hundred : i8
  %next = arith.addi %wrapped, %one overflow<nsw> : i8
  %grew = arith.cmpi sgt, %next, %x : i8
  %r = arith.extui %grew : i1 to i32
  return %r : i32
}

// -----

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
