// tensor batch-matmul-bias
func.func @f(%a: tensor<2x4x8xf32>, %b: tensor<2x8x4xf32>, %bias: tensor<4xf32>) -> tensor<2x4x4xf32> {
  %e = tensor.empty() : tensor<2x4x4xf32>
  %init = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%e : tensor<2x4x4xf32>) dimensions = [0, 1]
  %r = linalg.batch_matmul ins(%a, %b : tensor<2x4x8xf32>, tensor<2x8x4xf32>) outs(%init : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  return %r : tensor<2x4x4xf32>
}
// -----
// tensor pooling
func.func @pool(%x: tensor<1x8x8x3xf32>) -> tensor<1x48xf32> {
  %low = arith.constant -1.0e30 : f32
  %window = tensor.empty() : tensor<2x2xf32>
  %e = tensor.empty() : tensor<1x4x4x3xf32>
  %init = linalg.fill ins(%low : f32) outs(%e : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %p = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%x, %window : tensor<1x8x8x3xf32>, tensor<2x2xf32>) outs(%init : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %r = tensor.collapse_shape %p [[0], [1, 2, 3]] : tensor<1x4x4x3xf32> into tensor<1x48xf32>
  return %r : tensor<1x48xf32>
}
// -----
// tensor iota-main
func.func private @printMemrefI32(tensor<*xi32>)
func.func @main() {
  %t = tensor.generate {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    tensor.yield %v : i32
  } : tensor<6xi32>
  %c = tensor.concat dim(0) %t, %t : (tensor<6xi32>, tensor<6xi32>) -> tensor<12xi32>
  %u = tensor.cast %c : tensor<12xi32> to tensor<*xi32>
  call @printMemrefI32(%u) : (tensor<*xi32>) -> ()
  return
}
// -----
// tensor rms
func.func @rms(%x: tensor<?xf32>) -> tensor<?xf32> {
  %sq = arith.mulf %x, %x : tensor<?xf32>
  %r = math.rsqrt %sq : tensor<?xf32>
  return %r : tensor<?xf32>
}
// -----
// tensor update-cache
func.func @update(%cache: tensor<16x4xf32>, %row: tensor<1x4xf32>, %at: index) -> tensor<16x4xf32> {
  %r = tensor.insert_slice %row into %cache[%at, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<16x4xf32>
  return %r : tensor<16x4xf32>
}
// -----
// tosa pool-tanh
func.func @f(%x: tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32> {
  %p = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  %t = tosa.tanh %p : (tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %t : tensor<1x2x2x2xf32>
}
// -----
// tosa slice-max
func.func @f(%x: tensor<4x6xi32>) -> tensor<1x3xi32> {
  %start = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s = tosa.slice %x, %start, %size : (tensor<4x6xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi32>
  %m = tosa.reduce_max %s {axis = 0 : i32} : (tensor<2x3xi32>) -> tensor<1x3xi32>
  return %m : tensor<1x3xi32>
}
// -----
// tosa threshold
func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
  %limit = "tosa.const"() <{values = dense<1.0> : tensor<8xf32>}> : () -> tensor<8xf32>
  %over = tosa.greater %x, %limit : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  %r = tosa.select %over, %limit, %x : (tensor<8xi1>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// linalg matvec-main
memref.global "private" constant @m : memref<2x3xf64> = dense<2.0>
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f64
  %m = memref.get_global @m : memref<2x3xf64>
  %x = memref.alloca() : memref<3xf64>
  %y = memref.alloca() : memref<2xf64>
  linalg.fill ins(%one : f64) outs(%x : memref<3xf64>)
  linalg.fill ins(%one : f64) outs(%y : memref<2xf64>)
  linalg.matvec ins(%m, %x : memref<2x3xf64>, memref<3xf64>) outs(%y : memref<2xf64>)
  %v = memref.load %y[%c0] : memref<2xf64>
  vector.print %v : f64
  return
}
// -----
// linalg strided-copy
func.func @f(%a: memref<?x?xf32>, %b: memref<4x4xf32>) {
  %v = memref.subview %a[2, 1] [4, 4] [1, 1] : memref<?x?xf32> to memref<4x4xf32, strided<[?, 1], offset: ?>>
  linalg.copy ins(%v : memref<4x4xf32, strided<[?, 1], offset: ?>>) outs(%b : memref<4x4xf32>)
  return
}
// -----
// linalg filter
func.func @f(%in: memref<20xf32>, %taps: memref<5xf32>, %out: memref<16xf32>) {
  linalg.conv_1d ins(%in, %taps : memref<20xf32>, memref<5xf32>) outs(%out : memref<16xf32>)
  return
}
// -----
// affine triangle
func.func @f(%m: memref<8x8xf32>, %v: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (i - j >= 0)>(%i, %j) {
        affine.store %v, %m[%i, %j] : memref<8x8xf32>
      }
    }
  }
  return
}
// -----
// affine norms
func.func @f(%m: memref<12x12xf32>, %out: memref<12xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 12 {
    %sum = affine.for %j = 0 to 12 iter_args(%acc = %zero) -> f32 {
      %x = affine.load %m[%i, %j] : memref<12x12xf32>
      %s = math.fma %x, %x, %acc : f32
      affine.yield %s : f32
    }
    %n = math.sqrt %sum : f32
    affine.store %n, %out[%i] : memref<12xf32>
  }
  return
}
// -----
// scalar checked-division
func.func @f(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi ne, %b, %zero : i32
  cf.assert %ok, "division by zero"
  %q = arith.floordivsi %a, %b : i32
  return %q : i32
}
// -----
// scalar series-main
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %start = arith.constant 0.5 : f32
  %r = scf.for %i = %c0 to %c9 step %c1 iter_args(%x = %start) -> f32 {
    %y = math.cos %x : f32
    scf.yield %y : f32
  }
  vector.print %r : f32
  return
}
// -----
// scalar cube-root
func.func @f(%x: f32) -> f32 {
  %r = math.cbrt %x : f32
  %m = arith.maximumf %r, %x : f32
  return %m : f32
}
// -----
// vector shuffle-main
func.func @main() {
  %a = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %s = vector.shuffle %a, %a [3, 2, 5] : vector<4xi32>, vector<4xi32>
  vector.print %s : vector<3xi32>
  return
}
// -----
// vector gather
func.func @f(%m: memref<?xf32>, %at: vector<4xi32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %all = vector.constant_mask [3] : vector<4xi1>
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %g = vector.gather %m[%c0][%at], %all, %zero : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %g : vector<4xf32>
}
// -----
// vector column
func.func @f(%m: memref<8x8xf32>, %j: index) -> f32 {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %m[%c0, %j], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<8x8xf32>, vector<8xf32>
  %s = vector.reduction <mul>, %v : vector<8xf32> into f32
  return %s : f32
}
// -----
// vector reshape-main
memref.global "private" @data : memref<6xf32> = dense<1.0>
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.get_global @data : memref<6xf32>
  %v = vector.load %m[%c0] : memref<6xf32>, vector<6xf32>
  %r = vector.shape_cast %v : vector<6xf32> to vector<2x3xf32>
  %row = vector.extract %r[1] : vector<3xf32> from vector<2x3xf32>
  vector.print %row : vector<3xf32>
  return
}
// -----
// vector splat-store
func.func @f(%m: memref<64xf32>, %x: f32) {
  %v = vector.broadcast %x : f32 to vector<8xf32>
  affine.for %i = 0 to 64 step 8 {
    affine.vector_store %v, %m[%i] : memref<64xf32>, vector<8xf32>
  }
  return
}
// -----
// parallel dot
func.func @f(%m: memref<100xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> f32 {
    %x = memref.load %m[%i] : memref<100xf32>
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }
  }
  return %r : f32
}
// -----
// parallel grid
func.func @f(%m: memref<?x?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %on = arith.cmpi eq, %i, %j : index
    scf.if %on {
      %v = arith.index_cast %i : index to i32
      memref.store %v, %m[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
