func.func @square(%t: tensor<2xf32>) -> tensor<2xf32> {
  %squares = arith.mulf %t, %t : tensor<2xf32>
  return %squares : tensor<2xf32>
}
