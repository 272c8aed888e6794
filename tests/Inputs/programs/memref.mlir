// Views of one buffer, each read at one place.
// ARGS: [[0, 1, 2], [3, 4, 5]] ; 1
// RESULTS: [5, 1, 4, 3, 2, 3, 2]
func.func @main(%m: memref<2x3xi32>, %i: index) -> (i32, i32, i32, i32, i32, index, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %aligned = memref.assume_alignment %m, 4 : memref<2x3xi32>
  memref.prefetch %m[%i, %i], read, locality<3>, data : memref<2x3xi32>
  %t = memref.transpose %aligned (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %a = memref.load %t[%c2, %i] : memref<3x2xi32, strided<[1, 3]>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  %b = memref.load %flat[%i] : memref<6xi32>
  %tall = memref.expand_shape %flat [[0, 1]] output_shape [3, 2] : memref<6xi32> into memref<3x2xi32>
  %c = memref.load %tall[%c2, %c0] : memref<3x2xi32>
  %odd = memref.reinterpret_cast %m to offset: [1], sizes: [3], strides: [2] : memref<2x3xi32> to memref<3xi32, strided<[2], offset: 1>>
  %d = memref.load %odd[%i] : memref<3xi32, strided<[2], offset: 1>>
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c3, %shape[%c0] : memref<2xindex>
  memref.store %c2, %shape[%i] : memref<2xindex>
  %reshaped = memref.reshape %m(%shape) : (memref<2x3xi32>, memref<2xindex>) -> memref<?x?xi32>
  %e = memref.load %reshaped[%i, %c0] : memref<?x?xi32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %t : memref<3x2xi32, strided<[1, 3]>> -> memref<i32>, index, index, index, index, index
  %any = memref.cast %m : memref<2x3xi32> to memref<*xi32>
  %rank = memref.rank %any : memref<*xi32>
  return %a, %b, %c, %d, %e, %strides#1, %rank : i32, i32, i32, i32, i32, index, index
}

// -----

// Atomic updates, a global, a view of bytes and a buffer that grows.
// ARGS: 3.0 ; 4
// RESULTS: [2.0, 6.0, 36.0, 3.0, 3.0]
memref.global "private" @total : memref<1xf32> = dense<2.0>
func.func @main(%x: f32, %n: index) -> (f32, f32, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %total = memref.get_global @total : memref<1xf32>
  %a = memref.atomic_rmw mulf %x, %total[%c0] : (f32, memref<1xf32>) -> f32
  %b = memref.atomic_rmw maxnumf %x, %total[%c0] : (f32, memref<1xf32>) -> f32
  %old = memref.generic_atomic_rmw %total[%c0] : memref<1xf32> {
  ^bb0(%value: f32):
    %square = arith.mulf %value, %value : f32
    memref.atomic_yield %square : f32
  }
  %c = memref.load %total[%c0] : memref<1xf32>
  %bytes = memref.alloc() : memref<16xi8>
  %view = memref.view %bytes[%n][] : memref<16xi8> to memref<2xf32>
  memref.store %x, %view[%c0] : memref<2xf32>
  %d = memref.load %view[%c0] : memref<2xf32>
  memref.dealloc %bytes : memref<16xi8>
  %small = memref.alloc() : memref<1xf32>
  memref.store %x, %small[%c0] : memref<1xf32>
  %large = memref.realloc %small(%n) : memref<1xf32> to memref<?xf32>
  %e = memref.load %large[%c0] : memref<?xf32>
  memref.dealloc %large : memref<?xf32>
  return %a, %b, %c, %d, %e : f32, f32, f32, f32, f32
}

// -----

// A clone is freed by bufferization.dealloc.
// ARGS: [1, 2] ; [10, 20]
// RESULTS: [11]
func.func @main(%m: memref<2xi32>, %n: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %p, %q = memref.distinct_objects %m, %n : memref<2xi32>, memref<2xi32>
  %copy = bufferization.clone %p : memref<2xi32> to memref<2xi32>
  %a = memref.load %copy[%c0] : memref<2xi32>
  %b = memref.load %q[%c0] : memref<2xi32>
  bufferization.dealloc (%copy : memref<2xi32>) if (%true)
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// -----

// A tensor that was read from a buffer doesn't change with it.
// ARGS: [1, 2] ; 7
// RESULTS: [[1, 2], [7, 2], [1, 2]]
func.func @main(%t: tensor<2xi32>, %x: i32) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi32>
  %source = bufferization.to_buffer %t read_only : tensor<2xi32> to memref<2xi32>
  memref.copy %source, %m : memref<2xi32> to memref<2xi32>
  %before = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  memref.store %x, %m[%c0] : memref<2xi32>
  %after = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  return %before, %after, %t : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}

// -----

// ERROR: 'memref.dma_start'
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %from = memref.alloca() : memref<2xi32>
  %to = memref.alloca() : memref<2xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %from[%c0], %to[%c0], %c2, %tag[%c0] : memref<2xi32>, memref<2xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c2 : memref<1xi32>
  return
}

// -----

// Affine control flow, with a parallel reduction.
// ARGS: [1, 2, 3, 4] ; 3
// RESULTS: [10, 3, 5, 7, 4]
func.func @main(%m: memref<4xi32>, %n: index) -> (i32, index, index, index, i32) {
  affine.prefetch %m[0], read, locality<1>, data : memref<4xi32>
  %sum = affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 {
    %x = affine.load %m[%i] : memref<4xi32>
    affine.yield %x : i32
  }
  %low = affine.min affine_map<()[n] -> (n, 5)>()[%n]
  %high = affine.max affine_map<()[n] -> (n, 5)>()[%n]
  %c1 = arith.constant 1 : index
  %place = affine.linearize_index [%c1, %n] by (2, 4) : index
  %last = affine.if affine_set<()[n] : (n mod 2 == 1)>()[%n] -> i32 {
    %v = affine.vector_load %m[2] : memref<4xi32>, vector<2xi32>
    %copy = memref.alloca() : memref<2xi32>
    affine.vector_store %v, %copy[0] : memref<2xi32>, vector<2xi32>
    %x = affine.load %copy[1] : memref<2xi32>
    affine.yield %x : i32
  } else {
    affine.yield %sum : i32
  }
  return %sum, %low, %high, %place, %last : i32, index, index, index, i32
}

// -----

// Tensors pass along branches, through a recursive call and through a function value.
// ARGS: [1, 2] ; 3
// RESULTS: [[1, 2], [8, 16], [0, 2]]
func.func private @double(%t: tensor<2xi32>, %n: i32) -> tensor<2xi32> {
  cf.switch %n : i32, [default: ^again, 0: ^done(%t : tensor<2xi32>)]
^again:
  %one = arith.constant 1 : i32
  %m = arith.subi %n, %one : i32
  %twice = arith.addi %t, %t : tensor<2xi32>
  %r = call @double(%twice, %m) : (tensor<2xi32>, i32) -> tensor<2xi32>
  cf.br ^done(%r : tensor<2xi32>)
^done(%result: tensor<2xi32>):
  return %result : tensor<2xi32>
}
func.func private @clear(%t: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %r = tensor.insert %zero into %t[%c0] : tensor<2xi32>
  return %r : tensor<2xi32>
}
func.func @main(%t: tensor<2xi32>, %n: i32) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %a = call @double(%t, %n) : (tensor<2xi32>, i32) -> tensor<2xi32>
  %f = func.constant @clear : (tensor<2xi32>) -> tensor<2xi32>
  %b = func.call_indirect %f(%t) : (tensor<2xi32>) -> tensor<2xi32>
  return %t, %a, %b : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}

// -----

// ARGS: 5 ; [3, 2]
// RESULTS: [[[5, 5], [5, 5], [5, 5]], [[0, 1], [2, 3], [4, 5]], 2, 10]
func.func @main(%x: i32, %shape: tensor<2xi32>) -> (tensor<?x2xi32>, tensor<?x?xi32>, index, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %splat = tensor.splat %x[%c3] : tensor<?x2xi32>
  %iota = tensor.generate {
  ^bb0(%i: index):
    %e = arith.index_cast %i : index to i32
    tensor.yield %e : i32
  } : tensor<6xi32>
  %matrix = tensor.reshape %iota(%shape) : (tensor<6xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %any = tensor.cast %matrix : tensor<?x?xi32> to tensor<*xi32>
  %rank = tensor.rank %any : tensor<*xi32>
  %sum = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%x) -> i32 {
    %e = tensor.extract %iota[%c1] : tensor<6xi32>
    %f = scf.execute_region -> i32 {
      %first = arith.cmpi eq, %i, %c0 : index
      cf.cond_br %first, ^thrice, ^done(%e : i32)
    ^thrice:
      %three = tensor.extract %iota[%c3] : tensor<6xi32>
      cf.br ^done(%three : i32)
    ^done(%g: i32):
      scf.yield %g : i32
    }
    scf.reduce(%f : i32) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }
  }
  return %splat, %matrix, %rank, %sum : tensor<?x2xi32>, tensor<?x?xi32>, index, i32
}

// -----

// Winograd's F(2, 3) is a 3x3 convolution: each output sums 1 * 9 inputs of 2.
// ARGS: dense<2.0> : tensor<1x4x4x1xf32> ; dense<1.0> : tensor<1x3x3x1xf32>
// RESULTS: [[[[[18.0], [18.0]], [[18.0], [18.0]]]]]
func.func @main(%x: tensor<1x4x4x1xf32>, %k: tensor<1x3x3x1xf32>) -> tensor<1x2x2x1xf32> {
  %0 = tensor.empty() : tensor<4x4x1x1xf32>
  %filter = linalg.winograd_filter_transform fmr(F_2_3) ins(%k : tensor<1x3x3x1xf32>) outs(%0 : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  %1 = tensor.empty() : tensor<4x4x1x1x1x1xf32>
  %input = linalg.winograd_input_transform fmr(F_2_3) ins(%x : tensor<1x4x4x1xf32>) outs(%1 : tensor<4x4x1x1x1x1xf32>) -> tensor<4x4x1x1x1x1xf32>
  %wide = tensor.expand_shape %filter [[0], [1], [2], [3, 4, 5]] output_shape [4, 4, 1, 1, 1, 1] : tensor<4x4x1x1xf32> into tensor<4x4x1x1x1x1xf32>
  %product = arith.mulf %wide, %input : tensor<4x4x1x1x1x1xf32>
  %zero = arith.constant dense<0.0> : tensor<1x2x2x1xf32>
  %r = linalg.winograd_output_transform fmr(F_2_3) ins(%product : tensor<4x4x1x1x1x1xf32>) outs(%zero : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}
