// Tasks in a group, and an async function.
// ARGS: 4
// RESULTS: [14]
async.func @square(%x: i32) -> !async.value<i32> {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @main(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %total = memref.alloca() : memref<i32>
  memref.store %zero, %total[] : memref<i32>
  %group = async.create_group %n : !async.group
  scf.for %i = %c0 to %n step %c1 {
    %x = arith.index_cast %i : index to i32
    %future = async.call @square(%x) : (i32) -> !async.value<i32>
    %token = async.execute (%future as %y: !async.value<i32>) {
      %old = memref.atomic_rmw addi %y, %total[] : (i32, memref<i32>) -> i32
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  async.await_all %group
  %sum = memref.load %total[] : memref<i32>
  return %sum : i32
}

// -----

// Constant weights, and state that is stored and loaded again.
// ARGS: [1, 2]
// RESULTS: [[3.0, 4.0], [10.0, 20.0], [11.0, 22.0]]
ml_program.global private @weights(dense<[3.0, 4.0]> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private mutable @state(dense<[10.0, 20.0]> : tensor<2xf32>) : tensor<2xf32>
ml_program.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %w = ml_program.global_load_const @weights : tensor<2xf32>
  %old = ml_program.global_load @state : tensor<2xf32>
  %sum = arith.addf %old, %x : tensor<2xf32>
  ml_program.global_store @state = %sum : tensor<2xf32>
  %new = ml_program.global_load @state : tensor<2xf32>
  ml_program.return %w, %old, %new : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// -----

// Quantization by layer and by channel.
// ARGS: [[2, 400], [-6, 9]]
// RESULTS: [[[2, 127], [-2, 5]], [[2.0, 381.0], [-6.0, 9.0]]]
!layer = !quant.uniform<i8:f32, 2.0:1>
!channel = !quant.uniform<i8<-127:127>:f32:1, {2.0, 3.0}>
func.func @main(%x: tensor<2x2xf32>) -> (tensor<2x2xi8>, tensor<2x2xf32>) {
  %a = quant.qcast %x : tensor<2x2xf32> to tensor<2x2x!layer>
  %bits = quant.scast %a : tensor<2x2x!layer> to tensor<2x2xi8>
  %b = quant.qcast %x : tensor<2x2xf32> to tensor<2x2x!channel>
  %back = quant.dcast %b : tensor<2x2x!channel> to tensor<2x2xf32>
  return %bits, %back : tensor<2x2xi8>, tensor<2x2xf32>
}

// -----

// Shapes as tensors of extents.
// ARGS: [[1, 2, 3]] ; [[1], [2]]
// RESULTS: [[2, 3], 6, 2, 3, true, false, [3]]
func.func @main(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> (tensor<?xindex>, index, index, index, i1, i1, tensor<?xindex>) {
  %c1 = arith.constant 1 : index
  %s = shape.shape_of %a : tensor<?x?xi32> -> tensor<?xindex>
  %t = shape.shape_of %b : tensor<?x?xi32> -> tensor<?xindex>
  %witness = shape.cstr_broadcastable %s, %t : tensor<?xindex>, tensor<?xindex>
  %both = shape.assuming %witness -> tensor<?xindex> {
    %r = shape.broadcast %s, %t : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
    shape.assuming_yield %r : tensor<?xindex>
  }
  %count = shape.num_elements %both : tensor<?xindex> -> index
  %rank = shape.rank %both : tensor<?xindex> -> index
  %extent = shape.get_extent %both, %c1 : tensor<?xindex>, index -> index
  %fits = shape.is_broadcastable %s, %t : tensor<?xindex>, tensor<?xindex>
  %same = shape.shape_eq %s, %t : tensor<?xindex>, tensor<?xindex>
  %head, %tail = "shape.split_at"(%both, %c1) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %both, %count, %rank, %extent, %fits, %same, %tail : tensor<?xindex>, index, index, index, i1, i1, tensor<?xindex>
}

// -----

// Sparse results: a sum, a product of matrices and a concatenation.
// ARGS: [[1, 0], [0, 2]] ; [[0, 3], [0, 4]]
// RESULTS: [[[1.0, 3.0], [0.0, 6.0]], [[0.0, 3.0], [0.0, 8.0]], 4, [[1.0, 0.0], [0.0, 2.0]]]
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
!dense = tensor<2x2xf64>
!csr = tensor<2x2xf64, #CSR>
func.func @main(%x: !dense, %y: !dense) -> (!dense, !dense, index, !dense) {
  %a = sparse_tensor.convert %x : !dense to !csr
  %b = sparse_tensor.convert %y : !dense to !csr
  %0 = tensor.empty() : !csr
  %sum = linalg.add ins(%a, %b : !csr, !csr) outs(%0 : !csr) -> !csr
  %1 = tensor.empty() : !csr
  %product = linalg.matmul ins(%a, %b : !csr, !csr) outs(%1 : !csr) -> !csr
  %both = sparse_tensor.concatenate %a, %b {dimension = 0 : index} : !csr, !csr to tensor<4x2xf64, #CSR>
  %entries = sparse_tensor.number_of_entries %both : tensor<4x2xf64, #CSR>
  %coo = sparse_tensor.convert %a : !csr to tensor<2x2xf64, #COO>
  %p = sparse_tensor.convert %sum : !csr to !dense
  %q = sparse_tensor.convert %product : !csr to !dense
  %r = sparse_tensor.convert %coo : tensor<2x2xf64, #COO> to !dense
  return %p, %q, %entries, %r : !dense, !dense, index, !dense
}

// -----

// A sparse matrix from its arrays, visited entry by entry and through a custom op.
// ARGS: [0, 1, 2] ; [1, 0] ; [5, 7]
// RESULTS: [12.0, [[1.0, -5.0], [-7.0, 1.0]]]
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#same = affine_map<(i, j) -> (i, j)>
!csr = tensor<2x2xf64, #CSR>
func.func @main(%pos: tensor<3xindex>, %crd: tensor<2xindex>, %values: tensor<2xf64>) -> (f64, tensor<2x2xf64>) {
  %a = sparse_tensor.assemble (%pos, %crd), %values : (tensor<3xindex>, tensor<2xindex>), tensor<2xf64> to !csr
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %sum = sparse_tensor.foreach in %a init(%zero) : !csr, f64 -> f64 do {
  ^bb0(%i: index, %j: index, %x: f64, %so_far: f64):
    %next = arith.addf %so_far, %x : f64
    sparse_tensor.yield %next : f64
  }
  %empty = tensor.empty() : !csr
  %b = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%a : !csr) outs(%empty : !csr) {
  ^bb0(%x: f64, %old: f64):
    %y = sparse_tensor.unary %x : f64 to f64
      present = {
      ^bb0(%stored: f64):
        %negated = arith.negf %stored : f64
        sparse_tensor.yield %negated : f64
      }
      absent = { sparse_tensor.yield %one : f64 }
    linalg.yield %y : f64
  } -> !csr
  %dense = sparse_tensor.convert %b : !csr to tensor<2x2xf64>
  return %sum, %dense : f64, tensor<2x2xf64>
}

// -----

// TOSA's control flow and variables.
// ARGS: [3]
// RESULTS: [[24], [27]]
!t = tensor<1xi32>
tosa.variable @total = dense<3> : !t
func.func @main(%x: !t) -> (!t, !t) {
  %limit = "tosa.const"() {values = dense<20> : !t} : () -> !t
  %grown = tosa.while_loop (%a = %x) : (!t) -> !t {
    %more = tosa.greater %limit, %a : (!t, !t) -> tensor<1xi1>
    tosa.yield %more : tensor<1xi1>
  } do {
  ^bb0(%a: !t):
    %twice = tosa.add %a, %a : (!t, !t) -> !t
    tosa.yield %twice : !t
  }
  %total = tosa.variable_read @total : !t
  %over = tosa.greater_equal %grown, %limit : (!t, !t) -> tensor<1xi1>
  %next = tosa.cond_if %over : tensor<1xi1> -> !t {
    %sum = tosa.add %total, %grown : (!t, !t) -> !t
    tosa.yield %sum : !t
  } else {
    tosa.yield %total : !t
  }
  tosa.variable_write @total, %next : !t
  %stored = tosa.variable_read @total : !t
  return %grown, %stored : !t, !t
}

// -----

// TOSA's ops that move data.
// ARGS: [[[1], [2], [3]]] ; [[2, 0]]
// RESULTS: [[[[3], [1]]], [[[1], [2], [3]]], [[[0], [3], [2], [1]]], [[[2, 2]]], [[2]]]
func.func @main(%x: tensor<1x3x1xi32>, %at: tensor<1x2xi32>) -> (tensor<1x2x1xi32>, tensor<1x3x1xi32>, tensor<1x4x1xi32>, tensor<1x1x2xi32>, tensor<1x1xi32>) {
  %picked = tosa.gather %x, %at : (tensor<1x3x1xi32>, tensor<1x2xi32>) -> tensor<1x2x1xi32>
  %same = tosa.identity %x : (tensor<1x3x1xi32>) -> tensor<1x3x1xi32>
  %back = tosa.scatter %same, %at, %picked : (tensor<1x3x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x3x1xi32>
  %reversed = tosa.reverse %x {axis = 1 : i32} : (tensor<1x3x1xi32>) -> tensor<1x3x1xi32>
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %padded = tosa.pad %reversed, %padding, %zero : (tensor<1x3x1xi32>, !tosa.shape<6>, tensor<1xi32>) -> tensor<1x4x1xi32>
  %start = tosa.const_shape {values = dense<[0, 1, 0]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %size = tosa.const_shape {values = dense<1> : tensor<3xindex>} : () -> !tosa.shape<3>
  %times = tosa.const_shape {values = dense<[1, 1, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %middle = tosa.slice %x, %start, %size : (tensor<1x3x1xi32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x1x1xi32>
  %tiled = tosa.tile %middle, %times : (tensor<1x1x1xi32>, !tosa.shape<3>) -> tensor<1x1x2xi32>
  %largest = tosa.argmax %x {axis = 1 : i32} : (tensor<1x3x1xi32>) -> tensor<1x1xi32>
  return %picked, %back, %padded, %tiled, %largest : tensor<1x2x1xi32>, tensor<1x3x1xi32>, tensor<1x4x1xi32>, tensor<1x1x2xi32>, tensor<1x1xi32>
}

// -----

// TOSA's ops on images.
// ARGS: [[[[1], [2]], [[3], [4]]]]
// RESULTS: [[[[[2.5]]]], [[[[30.0]]]], [[[[1.0], [4.0], [4.0]], [[6.0], [20.0], [16.0]], [[9.0], [24.0], [16.0]]]], [[[10.0, -2.0], [-4.0, 0.0]]]]
!image = tensor<1x2x2x1xf32>
!one = tensor<1xf32>
func.func @main(%x: !image) -> (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1x3x3x1xf32>, tensor<1x2x2xf32>) {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %mean = tosa.avg_pool2d %x, %zero, %zero {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, !one, !one) -> tensor<1x1x1x1xf32>
  %hwcm = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %kernel = tosa.reshape %x, %hwcm : (!image, !tosa.shape<4>) -> tensor<2x2x1x1xf32>
  %squares = tosa.depthwise_conv2d %x, %kernel, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<2x2x1x1xf32>, !one, !one, !one) -> tensor<1x1x1x1xf32>
  %spread = tosa.transpose_conv2d %x, %x, %zero, %zero, %zero {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, !image, !one, !one, !one) -> tensor<1x3x3x1xf32>
  %nhw = tosa.const_shape {values = dense<[1, 2, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %plane = tosa.reshape %x, %nhw : (!image, !tosa.shape<3>) -> tensor<1x2x2xf32>
  %real, %imaginary = tosa.rfft2d %plane : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return %mean, %squares, %spread, %real : tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1x3x3x1xf32>, tensor<1x2x2xf32>
}

// -----

// TOSA's integer arithmetic: a rescale by a half, a clamp and a cast of unsigned bytes.
// ARGS: [100, -300] ; [200, 3]
// RESULTS: [[50, -128], [10, -5], [200.0, 3.0], [25, 0]]
func.func @main(%x: tensor<2xi32>, %u: tensor<2xui8>) -> (tensor<2xi8>, tensor<2xi8>, tensor<2xf32>, tensor<2xi32>) {
  %multiplier = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<31> : tensor<1xi8>} : () -> tensor<1xi8>
  %in = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %out = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %half = tosa.rescale %x, %multiplier, %shift, %in, %out {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  %clamped = tosa.clamp %half {min_val = -5 : i8, max_val = 10 : i8} : (tensor<2xi8>) -> tensor<2xi8>
  %floats = tosa.cast %u : (tensor<2xui8>) -> tensor<2xf32>
  %zeros = tosa.clz %x : (tensor<2xi32>) -> tensor<2xi32>
  return %half, %clamped, %floats, %zeros : tensor<2xi8>, tensor<2xi8>, tensor<2xf32>, tensor<2xi32>
}

// -----

// ERROR: 'tosa.custom'
func.func @main() -> tensor<1xf32> {
  %r = tosa.custom {domain_name = "mine", implementation_attrs = "", operator_name = "op"} : () -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// -----

// The maximum of negative infinities is not finite, nor is the minimum of positive ones.
// ARGS: [-inf, -inf] ; [inf, inf]
// RESULTS: [["-inf"], ["inf"]]
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> (tensor<1xf32>, tensor<1xf32>) {
  %m = tosa.reduce_max %a {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  %n = tosa.reduce_min %b {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %m, %n : tensor<1xf32>, tensor<1xf32>
}

// -----

// A softmax gives no weight to what is masked with -inf.
// ARGS: [-inf, 0, -inf]
// RESULTS: [[0, 1, 0]]
func.func @main(%a: tensor<3xf32>) -> tensor<3xf32> {
  %e = tensor.empty() : tensor<3xf32>
  %m = linalg.softmax dimension(0) ins(%a : tensor<3xf32>) outs(%e : tensor<3xf32>) -> tensor<3xf32>
  return %m : tensor<3xf32>
}

// -----

// A parallel maximum starts from -inf.
// ARGS: [-inf, -inf] ; [inf, inf]
// RESULTS: ["-inf", "inf"]
func.func @main(%a: memref<2xf32>, %b: memref<2xf32>) -> (f32, f32) {
  %m:2 = affine.parallel (%i) = (0) to (2) reduce ("maximumf", "minimumf") -> (f32, f32) {
    %x = affine.load %a[%i] : memref<2xf32>
    %y = affine.load %b[%i] : memref<2xf32>
    affine.yield %x, %y : f32, f32
  }
  return %m#0, %m#1 : f32, f32
}

// -----

// A window of -inf pools to -inf.
// ARGS: [[[[-inf],[-inf]],[[-inf],[-inf]]]]
// RESULTS: [[[[["-inf"]]]]]
func.func @main(%x: tensor<1x2x2x1xf32>) -> tensor<1x1x1x1xf32> {
  %p = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x2x2x1xf32>) -> tensor<1x1x1x1xf32>
  return %p : tensor<1x1x1x1xf32>
}

// -----

// The lowest finite float exceeds -inf.
// ARGS: [-inf, -3.4028234663852886e38]
// RESULTS: [1]
func.func @main(%x: tensor<2xf32>) -> tensor<i32> {
  %p = tosa.argmax %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<i32>
  return %p : tensor<i32>
}

// -----

// Upstream would rewrite this for ever.
// ERROR: cannot lower 'sparse_tensor.new'
#Sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func private @path() -> !llvm.ptr
func.func @main() -> index {
  %path = call @path() : () -> !llvm.ptr
  %t = sparse_tensor.new %path : !llvm.ptr to tensor<?xf64, #Sparse>
  %n = sparse_tensor.number_of_entries %t : tensor<?xf64, #Sparse>
  return %n : index
}
