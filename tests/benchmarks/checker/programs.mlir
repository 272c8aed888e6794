// tensor matmul-main
func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %c = linalg.matmul ins(%a, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  %u = tensor.cast %c : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%u) : (tensor<*xf32>) -> ()
  return
}
// -----
// tensor dense-layer
func.func @layer(%x: tensor<4x8xf32>, %w: tensor<8x3xf32>) -> tensor<4x3xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<4x3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<4x3xf32>) -> tensor<4x3xf32>
  %m = linalg.matmul ins(%x, %w : tensor<4x8xf32>, tensor<8x3xf32>) outs(%z : tensor<4x3xf32>) -> tensor<4x3xf32>
  %r = linalg.tanh ins(%m : tensor<4x3xf32>) outs(%e : tensor<4x3xf32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}
// -----
// tensor accumulate-in-place
func.func @gemm(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// -----
// tensor padded-convolution
func.func @blur(%image: tensor<6x6xf32>, %filter: tensor<3x3xf32>) -> tensor<6x6xf32> {
  %zero = arith.constant 0.0 : f32
  %p = tensor.pad %image low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<6x6xf32> to tensor<8x8xf32>
  %e = tensor.empty() : tensor<6x6xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<6x6xf32>) -> tensor<6x6xf32>
  %r = linalg.conv_2d ins(%p, %filter : tensor<8x8xf32>, tensor<3x3xf32>) outs(%z : tensor<6x6xf32>) -> tensor<6x6xf32>
  return %r : tensor<6x6xf32>
}
// -----
// tensor elementwise
func.func @axpy(%a: tensor<16xf32>, %x: tensor<16xf32>, %y: tensor<16xf32>) -> tensor<16xf32> {
  %p = arith.mulf %a, %x : tensor<16xf32>
  %s = arith.addf %p, %y : tensor<16xf32>
  return %s : tensor<16xf32>
}
// -----
// tensor gelu
func.func @gelu(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %half = arith.constant 0.5 : f32
  %e = tensor.empty() : tensor<2x8xf32>
  %r = linalg.map ins(%x : tensor<2x8xf32>) outs(%e : tensor<2x8xf32>) (%v: f32, %o: f32) {
    %erf = math.erf %v : f32
    %h = arith.mulf %v, %half : f32
    %g = math.fma %h, %erf, %h : f32
    linalg.yield %g : f32
  }
  return %r : tensor<2x8xf32>
}
// -----
// tensor row-loop
func.func @scale_rows(%t: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %e = tensor.empty() : tensor<8x4xf32>
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%acc = %e) -> tensor<8x4xf32> {
    %row = tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
    %out = tensor.extract_slice %acc[%i, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
    %sq = linalg.mul ins(%row, %row : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
    %n = tensor.insert_slice %sq into %acc[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
    scf.yield %n : tensor<8x4xf32>
  }
  return %r : tensor<8x4xf32>
}
// -----
// tensor flatten-and-sum
func.func @total(%t: tensor<3x4xf32>) -> f32 {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %s = linalg.reduce { arith.addf } ins(%flat : tensor<12xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  %v = tensor.extract %s[] : tensor<f32>
  return %v : f32
}
// -----
// tensor transpose-and-print
func.func @main() {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = call @flip(%t) : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %v = tensor.extract %r[%c1, %c1] : tensor<3x2xi32>
  vector.print %v : i32
  return
}
func.func @flip(%t: tensor<2x3xi32>) -> tensor<3x2xi32> {
  %e = tensor.empty() : tensor<3x2xi32>
  %r = linalg.transpose ins(%t : tensor<2x3xi32>) outs(%e : tensor<3x2xi32>) permutation = [1, 0]
  return %r : tensor<3x2xi32>
}
// -----
// tensor static-window
func.func @corner(%t: tensor<8x8xf32>) -> tensor<2x2xf32> {
  %w = tensor.extract_slice %t[3, 3] [2, 2] [1, 1] : tensor<8x8xf32> to tensor<2x2xf32>
  %e = tensor.empty() : tensor<2x2xf32>
  %r = linalg.exp ins(%w : tensor<2x2xf32>) outs(%e : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
// -----
// tosa add-main
func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = arith.constant dense<[[5.0, 6.0], [7.0, 9.0]]> : tensor<2x2xf32>
  %s = tosa.add %a, %b : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %u = tensor.cast %s : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%u) : (tensor<*xf32>) -> ()
  return
}
// -----
// tosa sigmoid
func.func @gate(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %bias = "tosa.const"() <{values = dense<0.5> : tensor<1x8xf32>}> : () -> tensor<1x8xf32>
  %s = tosa.sub %x, %bias : (tensor<1x8xf32>, tensor<1x8xf32>) -> tensor<1x8xf32>
  %g = tosa.sigmoid %s : (tensor<1x8xf32>) -> tensor<1x8xf32>
  return %g : tensor<1x8xf32>
}
// -----
// tosa matmul-reshape
func.func @project(%x: tensor<4x8xf32>, %w: tensor<1x8x2xf32>) -> tensor<1x4x2xf32> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shape = tosa.const_shape {values = dense<[1, 4, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %b = tosa.reshape %x, %shape : (tensor<4x8xf32>, !tosa.shape<3>) -> tensor<1x4x8xf32>
  %m = tosa.matmul %b, %w, %zp, %zp : (tensor<1x4x8xf32>, tensor<1x8x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x2xf32>
  return %m : tensor<1x4x2xf32>
}
// -----
// tosa softmax
func.func @softmax(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %e = tosa.exp %x : (tensor<2x8xf32>) -> tensor<2x8xf32>
  %s = tosa.reduce_sum %e {axis = 1 : i32} : (tensor<2x8xf32>) -> tensor<2x1xf32>
  %i = tosa.reciprocal %s : (tensor<2x1xf32>) -> tensor<2x1xf32>
  %r = tosa.mul %e, %i, %shift : (tensor<2x8xf32>, tensor<2x1xf32>, tensor<1xi8>) -> tensor<2x8xf32>
  return %r : tensor<2x8xf32>
}
// -----
// tosa convolution
func.func @conv(%x: tensor<1x6x6x2xf32>, %w: tensor<4x3x3x2xf32>, %b: tensor<4xf32>) -> tensor<1x6x6x4xf32> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c = tosa.conv2d %x, %w, %b, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x6x6x2xf32>, tensor<4x3x3x2xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x6x4xf32>
  %r = tosa.clamp %c {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<1x6x6x4xf32>) -> tensor<1x6x6x4xf32>
  return %r : tensor<1x6x6x4xf32>
}
// -----
// tosa transpose-concat
func.func @stack(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>) -> tensor<6x2xf32> {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %c = tosa.concat %t, %y {axis = 0 : i32} : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<6x2xf32>
  return %c : tensor<6x2xf32>
}
// -----
// linalg matmul-main
func.func private @printMemrefF32(memref<*xf32>)
func.func @main() {
  %one = arith.constant 1.0 : f32
  %a = memref.alloc() : memref<4x4xf32>
  %c = memref.alloc() : memref<4x4xf32>
  linalg.fill ins(%one : f32) outs(%a : memref<4x4xf32>)
  linalg.fill ins(%one : f32) outs(%c : memref<4x4xf32>)
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  %u = memref.cast %c : memref<4x4xf32> to memref<*xf32>
  call @printMemrefF32(%u) : (memref<*xf32>) -> ()
  memref.dealloc %a : memref<4x4xf32>
  memref.dealloc %c : memref<4x4xf32>
  return
}
// -----
// linalg convolution
func.func @conv(%in: memref<?x?xf32>, %filter: memref<?x?xf32>, %out: memref<?x?xf32>) {
  linalg.conv_2d ins(%in, %filter : memref<?x?xf32>, memref<?x?xf32>) outs(%out : memref<?x?xf32>)
  return
}
// -----
// linalg add
func.func @add(%a: memref<64xf32>, %b: memref<64xf32>, %c: memref<64xf32>) {
  linalg.add ins(%a, %b : memref<64xf32>, memref<64xf32>) outs(%c : memref<64xf32>)
  return
}
// -----
// linalg dot-of-rows
func.func @dot(%m: memref<8x8xf32>, %i: index, %out: memref<f32>) {
  %row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>
  linalg.dot ins(%row, %row : memref<8xf32, strided<[1], offset: ?>>, memref<8xf32, strided<[1], offset: ?>>) outs(%out : memref<f32>)
  return
}
// -----
// linalg root-of-block
func.func @root(%m: memref<8x8xf32>, %out: memref<4x4xf32>) {
  %block = memref.subview %m[4, 4] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 1], offset: 36>>
  linalg.sqrt ins(%block : memref<4x4xf32, strided<[8, 1], offset: 36>>) outs(%out : memref<4x4xf32>)
  return
}
// -----
// affine gemm
func.func @gemm(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %c: memref<16x16xf32>) {
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      affine.for %k = 0 to 16 {
        %x = affine.load %a[%i, %k] : memref<16x16xf32>
        %y = affine.load %b[%k, %j] : memref<16x16xf32>
        %z = affine.load %c[%i, %j] : memref<16x16xf32>
        %p = arith.mulf %x, %y : f32
        %s = arith.addf %z, %p : f32
        affine.store %s, %c[%i, %j] : memref<16x16xf32>
      }
    }
  }
  return
}
// -----
// affine two-stages
func.func @normalize(%in: memref<32xf32>, %out: memref<32xf32>) {
  %tmp = memref.alloc() : memref<32xf32>
  affine.for %i = 0 to 32 {
    %x = affine.load %in[%i] : memref<32xf32>
    %e = math.exp %x : f32
    affine.store %e, %tmp[%i] : memref<32xf32>
  }
  affine.for %i = 0 to 32 {
    %e = affine.load %tmp[%i] : memref<32xf32>
    %s = arith.mulf %e, %e : f32
    affine.store %s, %out[%i] : memref<32xf32>
  }
  memref.dealloc %tmp : memref<32xf32>
  return
}
// -----
// affine sum-main
memref.global "private" @data : memref<8xf32> = dense<1.5>
func.func @main() {
  %zero = arith.constant 0.0 : f32
  %m = memref.get_global @data : memref<8xf32>
  %sum = affine.for %i = 0 to 8 iter_args(%acc = %zero) -> f32 {
    %x = affine.load %m[%i] : memref<8xf32>
    %s = arith.addf %acc, %x : f32
    affine.yield %s : f32
  }
  vector.print %sum : f32
  return
}
// -----
// affine stencil
func.func @smooth(%in: memref<?xf64>, %out: memref<?xf64>, %n: index) {
  affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
    %l = affine.load %in[%i - 1] : memref<?xf64>
    %r = affine.load %in[%i + 1] : memref<?xf64>
    %s = arith.addf %l, %r : f64
    affine.store %s, %out[%i] : memref<?xf64>
  }
  return
}
// -----
// scalar fibonacci
func.func @fib(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %small = arith.cmpi sle, %n, %one : i32
  %r = scf.if %small -> i32 {
    scf.yield %n : i32
  } else {
    %a = arith.subi %n, %one : i32
    %b = arith.subi %a, %one : i32
    %x = func.call @fib(%a) : (i32) -> i32
    %y = func.call @fib(%b) : (i32) -> i32
    %s = arith.addi %x, %y : i32
    scf.yield %s : i32
  }
  return %r : i32
}
// -----
// scalar gcd
func.func @gcd(%a: i64, %b: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %r:2 = scf.while (%x = %a, %y = %b) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %y, %zero : i64
    scf.condition(%more) %x, %y : i64, i64
  } do {
  ^bb0(%x: i64, %y: i64):
    %m = arith.remsi %x, %y : i64
    scf.yield %y, %m : i64, i64
  }
  return %r#0 : i64
}
// -----
// scalar constants-main
func.func @main() {
  %x = arith.constant 2.0 : f32
  %r = math.sqrt %x : f32
  %t = math.tanh %r : f32
  vector.print %t : f32
  return
}
// -----
// scalar special-functions
func.func @f(%x: f64, %y: f64) -> f64 {
  %e = math.erf %x : f64
  %c = math.copysign %e, %y : f64
  %l = math.log %c : f64
  return %l : f64
}
// -----
// scalar integer-power
func.func @f(%x: i32, %n: i32) -> i32 {
  %p = math.ipowi %x, %n : i32
  %q = arith.ceildivsi %p, %n : i32
  return %q : i32
}
// -----
// scalar histogram
func.func @count(%keys: memref<?xi32>, %bins: memref<16xi32>) {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %one = arith.constant 1 : i32
  %n = memref.dim %keys, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %k = memref.load %keys[%i] : memref<?xi32>
    %b = index.casts %k : i32 to index
    %old = memref.load %bins[%b] : memref<16xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %bins[%b] : memref<16xi32>
  }
  return
}
// -----
// scalar branches
func.func @max(%a: i32, %b: i32) -> i32 {
  %gt = arith.cmpi sgt, %a, %b : i32
  cf.cond_br %gt, ^done(%a : i32), ^done(%b : i32)
^done(%r: i32):
  return %r : i32
}
// -----
// complex product
func.func @f(%a: complex<f32>, %b: complex<f32>) -> f32 {
  %p = complex.mul %a, %b : complex<f32>
  %r = complex.abs %p : complex<f32>
  return %r : f32
}
// -----
// complex rotation
func.func @f(%re: f64, %im: f64) -> f64 {
  %z = complex.create %re, %im : complex<f64>
  %e = complex.exp %z : complex<f64>
  %r = complex.re %e : complex<f64>
  return %r : f64
}
// -----
// vector load-add-store
func.func @twice(%m: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    %v = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
    %w = vector.fma %v, %v, %v : vector<4xf32>
    vector.store %w, %m[%i] : memref<?xf32>, vector<4xf32>
  }
  return
}
// -----
// vector broadcast-main
func.func @main() {
  %x = arith.constant 3.0 : f32
  %v = vector.broadcast %x : f32 to vector<4xf32>
  vector.print %v : vector<4xf32>
  return
}
// -----
// vector transpose-main
func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %t = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %t : vector<3x2xi32>
  return
}
// -----
// vector constant-matrix-main
func.func @main() {
  %m = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %s = arith.addf %m, %m : vector<2x2xf32>
  vector.print %s : vector<2x2xf32>
  return
}
// -----
// vector reduction
func.func @sum(%m: memref<16xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %m[%c0], %pad : memref<16xf32>, vector<16xf32>
  %s = vector.reduction <add>, %v : vector<16xf32> into f32
  return %s : f32
}
// -----
// vector ragged-copy
func.func @copy(%a: memref<?xf32>, %b: memref<?xf32>, %i: index) {
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %a[%i], %pad : memref<?xf32>, vector<8xf32>
  vector.transfer_write %v, %b[%i] : vector<8xf32>, memref<?xf32>
  return
}
// -----
// vector tile-product
func.func @kernel(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %c: memref<4x4xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %x = vector.transfer_read %a[%c0, %c0], %pad : memref<4x4xf32>, vector<4x4xf32>
  %y = vector.transfer_read %b[%c0, %c0], %pad : memref<4x4xf32>, vector<4x4xf32>
  %z = vector.transfer_read %c[%c0, %c0], %pad : memref<4x4xf32>, vector<4x4xf32>
  %p = vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
      %x, %y, %z : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  vector.transfer_write %p, %c[%c0, %c0] : vector<4x4xf32>, memref<4x4xf32>
  return
}
// -----
// vector shifted-tile-main
memref.global "private" @grid : memref<4x4xf32> = dense<2.0>
func.func @main() {
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0.0 : f32
  %m = memref.get_global @grid : memref<4x4xf32>
  %v = vector.transfer_read %m[%c1, %c1], %pad : memref<4x4xf32>, vector<2x3xf32>
  vector.print %v : vector<2x3xf32>
  return
}
// -----
// vector masked-tail
func.func @tail(%m: memref<?xi32>, %i: index, %n: index) -> i32 {
  %zero = arith.constant dense<0> : vector<8xi32>
  %mask = vector.create_mask %n : vector<8xi1>
  %v = vector.maskedload %m[%i], %mask, %zero : memref<?xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
  %s = vector.reduction <maxsi>, %v : vector<8xi32> into i32
  return %s : i32
}
// -----
// vector outer-product
func.func @outer(%a: vector<2xf32>, %b: vector<4xf32>) -> vector<4xf32> {
  %o = vector.outerproduct %a, %b : vector<2xf32>, vector<4xf32>
  %r = vector.extract %o[1] : vector<4xf32> from vector<2x4xf32>
  %e = math.exp %r : vector<4xf32>
  return %e : vector<4xf32>
}
// -----
// vector row-sums
func.func @rows(%m: vector<2x4xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <add>, %m, %acc [1] : vector<2x4xf32> to vector<2xf32>
  return %r : vector<2xf32>
}
// -----
// parallel saxpy
func.func @saxpy(%a: f32, %x: memref<64xf32>, %y: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %u = memref.load %x[%i] : memref<64xf32>
    %p = arith.mulf %a, %u : f32
    memref.store %p, %y[%i] : memref<64xf32>
  }
  return
}
// -----
// parallel row-totals
func.func @totals(%m: memref<?x?xf32>, %out: memref<?xf32>, %rows: index, %columns: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    %t = scf.for %j = %c0 to %columns step %c1 iter_args(%acc = %zero) -> f32 {
      %x = memref.load %m[%i, %j] : memref<?x?xf32>
      %s = arith.addf %acc, %x : f32
      scf.yield %s : f32
    }
    memref.store %t, %out[%i] : memref<?xf32>
  }
  return
}
// -----
// parallel forall
func.func @clear(%m: memref<8x8xf32>, %v: f32) {
  scf.forall (%i, %j) in (8, 8) {
    memref.store %v, %m[%i, %j] : memref<8x8xf32>
  }
  return
}
// -----
// async one-task
func.func @later(%m: memref<4xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %token = async.execute {
    memref.store %v, %m[%c0] : memref<4xf32>
    async.yield
  }
  async.await %token : !async.token
  return
}
// -----
// async future
func.func @main() {
  %token, %future = async.execute -> !async.value<f32> {
    %x = arith.constant 4.0 : f32
    async.yield %x : f32
  }
  %v = async.await %future : !async.value<f32>
  vector.print %v : f32
  return
}
// -----
// sparse matvec
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @spmv(%a: tensor<8x8xf64, #csr>, %x: tensor<8xf64>, %y: tensor<8xf64>) -> tensor<8xf64> {
  %r = linalg.matvec ins(%a, %x : tensor<8x8xf64, #csr>, tensor<8xf64>) outs(%y : tensor<8xf64>) -> tensor<8xf64>
  return %r : tensor<8xf64>
}
// -----
// sparse convert-main
#sv = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @main() {
  %d = arith.constant dense<[0.0, 2.0, 0.0, 4.0]> : tensor<4xf32>
  %s = sparse_tensor.convert %d : tensor<4xf32> to tensor<4xf32, #sv>
  sparse_tensor.print %s : tensor<4xf32, #sv>
  bufferization.dealloc_tensor %s : tensor<4xf32, #sv>
  return
}
// -----
// schedule tiled-matmul
func.func @gemm(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:2 = transform.structured.tile_using_for %op tile_sizes [4, 4]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// schedule vectorized-add
func.func @add(%a: memref<8xf32>, %b: memref<8xf32>) {
  linalg.add ins(%a, %b : memref<8xf32>, memref<8xf32>) outs(%b : memref<8xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}
