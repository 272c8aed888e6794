func.func private @scale(%x: tensor<3xf32>, %factor: f32) -> tensor<3xf32> {
  %factors = tensor.splat %factor : tensor<3xf32>
  %y = arith.mulf %x, %factors : tensor<3xf32>
  return %y : tensor<3xf32>
}

func.func @scale_all(%xs: tensor<4x2x3xf32>, %factor: f32) -> tensor<4x2x3xf32> {
  %ys = enzyme.batch @scale(%xs, %factor) {batch_shape = array<i64: 4, 2>}
      : (tensor<4x2x3xf32>, f32) -> tensor<4x2x3xf32>
  return %ys : tensor<4x2x3xf32>
}

func.func private @weigh(%buffer: memref<f64>, %w: f64) -> f64 {
  %x = memref.load %buffer[] : memref<f64>
  %y = arith.mulf %x, %w : f64
  return %y : f64
}

// Returns x * w, and its derivatives by x and by w, times the seed.
func.func @slopes(%buffer: memref<f64>, %shadow: memref<f64>, %w: f64, %seed: f64)
    -> (f64, f64, f64) {
  %y, %dw = enzyme.autodiff @weigh(%buffer, %shadow, %w, %seed)
      {activity = [#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_active>],
       ret_activity = [#enzyme<activity enzyme_active>]} : (memref<f64>, memref<f64>, f64, f64) -> (f64, f64)
  %dx = memref.load %shadow[] : memref<f64>
  return %y, %dx, %dw : f64, f64, f64
}
