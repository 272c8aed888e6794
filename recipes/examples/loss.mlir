// The squared error of a linear model: (w . x - y)^2.
func.func @loss(%x: tensor<2xf64>, %w: tensor<2xf64>, %y: f64) -> f64 {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %dot = linalg.dot ins(%x, %w : tensor<2xf64>, tensor<2xf64>)
                    outs(%zero : tensor<f64>) -> tensor<f64>
  %guess = tensor.extract %dot[] : tensor<f64>
  %error = arith.subf %guess, %y : f64
  %loss = arith.mulf %error, %error : f64
  return %loss : f64
}
