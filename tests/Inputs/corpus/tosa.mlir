func.func @dense(%x: tensor<1x2x3xf32>, %w: tensor<1x3x4xf32>, %b: tensor<1x1x4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.matmul %x, %w, %zero, %zero : (tensor<1x2x3xf32>, tensor<1x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x4xf32>
  %s = tosa.add %y, %b : (tensor<1x2x4xf32>, tensor<1x1x4xf32>) -> tensor<1x2x4xf32>
  %t = tosa.sigmoid %s : (tensor<1x2x4xf32>) -> tensor<1x2x4xf32>
  %p = tosa.transpose %t {perms = array<i32: 0, 2, 1>} : (tensor<1x2x4xf32>) -> tensor<1x4x2xf32>
  %r = tosa.reduce_sum %p {axis = 2 : i32} : (tensor<1x4x2xf32>) -> tensor<1x4x1xf32>
  %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %flat = tosa.reshape %r, %shape : (tensor<1x4x1xf32>, !tosa.shape<1>) -> tensor<4xf32>
  return %flat : tensor<4xf32>
}

func.func @convolve(%x: tensor<1x4x4x1xf32>, %k: tensor<1x2x2x1xf32>, %b: tensor<1xf32>) -> tensor<1x4x2x1xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %c = tosa.conv2d %x, %k, %b, %zero, %zero {acc_type = f32, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x4x4x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  %m = tosa.max_pool2d %c {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32>
  %r = tosa.concat %m, %m {axis = 1 : i32} : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>) -> tensor<1x4x2x1xf32>
  return %r : tensor<1x4x2x1xf32>
}
