// PASSES: tosa-to-scf
func.func @f(%c: tensor<i1>, %a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %r = tosa.cond_if %c : tensor<i1> -> tensor<f32> {
    tosa.yield %a : tensor<f32>
  } else {
    tosa.yield %b : tensor<f32>
  }
  return %r : tensor<f32>
}
// -----
// PASSES: tosa-to-mlprogram
tosa.variable @v = dense<1.0> : tensor<1xf32>
func.func @f(%x: tensor<1xf32>) -> tensor<1xf32> {
  tosa.variable_write @v, %x : tensor<1xf32>
  %r = tosa.variable_read @v : tensor<1xf32>
  return %r : tensor<1xf32>
}
// -----
// PASSES: tosa-infer-shapes
func.func @f(%x: tensor<4xf32>) -> tensor<?xf32> {
  %r = tosa.abs %x : (tensor<4xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// -----
// An op whose operands differ in rank does not verify, so there is no other input.
// ONLY READ BY: tosa-make-broadcastable, tosa-validate
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_fp], extensions = [bf16]>} {
  func.func @f(%x: tensor<2x4xf32>, %y: tensor<1x4xf32>) -> tensor<2x4xf32> {
    %r = tosa.add %x, %y : (tensor<2x4xf32>, tensor<1x4xf32>) -> tensor<2x4xf32>
    return %r : tensor<2x4xf32>
  }
}
// -----
// PASSES: tosa-optional-decompositions
func.func @f(%x: tensor<1x4x4x2xf32>, %w: tensor<1x1x2x3xf32>, %b: tensor<6xf32>) -> tensor<1x4x4x6xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.depthwise_conv2d %x, %w, %b, %zero, %zero
      {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x4x4x2xf32>, tensor<1x1x2x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x6xf32>
  return %r : tensor<1x4x4x6xf32>
}
// -----
// PASSES: tosa-layerwise-constant-fold
func.func @f() -> tensor<2xf32> {
  %c = "tosa.const"() {values = dense<[2.0, 4.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.reciprocal %c : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
// -----
// PASSES: tosa-reduce-transposes
func.func @f(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %a = tosa.abs %t : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %r = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
