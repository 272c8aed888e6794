// PASSES: linalg-fold-into-elementwise
func.func @f(%x: tensor<2x3xf32>, %t: tensor<3x2xf32>, %out: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %y = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%t : tensor<3x2xf32>) permutation = [1, 0]
  %r = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%y : tensor<3x2xf32>) outs(%out : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
// -----
// PASSES: linalg-inline-scalar-operands, linalg-detensorize{aggressive-mode}
#scalar = affine_map<() -> ()>
func.func @f(%x: tensor<f32>, %out: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [#scalar, #scalar], iterator_types = []} ins(%x : tensor<f32>) outs(%out : tensor<f32>) {
  ^bb0(%a: f32, %old: f32):
    %s = arith.addf %a, %a : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
// -----
// PASSES: linalg-block-pack-matmul{block-factors=2,2,2}, linalg-morph-ops{named-to-generic}
func.func @f(%a: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
// -----
// PASSES: simplify-depthwise-conv
func.func @f(%x: tensor<1x4x4x2xf32>, %w: tensor<2x2x2x1xf32>, %out: tensor<1x3x3x2x1xf32>) -> tensor<1x3x3x2x1xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm ins(%x, %w : tensor<1x4x4x2xf32>, tensor<2x2x2x1xf32>)
      outs(%out : tensor<1x3x3x2x1xf32>) -> tensor<1x3x3x2x1xf32>
  return %r : tensor<1x3x3x2x1xf32>
}
// -----
// PASSES: eliminate-empty-tensors
func.func @f(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert_slice %filled into %t[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// PASSES: reify-result-shapes
func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<?xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// -----
// PASSES: convert-linalg-to-std
func.func @f(%a: memref<4x4xf32>, %c: memref<4x4xf32>) {
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
}
// -----
// PASSES: loop-invariant-subset-hoisting
func.func @f(%t: tensor<8xf32>, %n: index, %step: index) -> tensor<8xf32> {
  %r = scf.for %i = %step to %n step %step iter_args(%all = %t) -> tensor<8xf32> {
    %part = tensor.extract_slice %all[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %twice = arith.addf %part, %part : tensor<4xf32>
    %next = tensor.insert_slice %twice into %all[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
