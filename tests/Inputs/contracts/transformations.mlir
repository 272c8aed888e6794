// PASSES: enzyme-batch, batch
func.func private @square(%x: f32) -> f32 {
  %r = arith.mulf %x, %x : f32
  return %r : f32
}
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = enzyme.batch @square(%x) {batch_shape = array<i64: 4>} : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// PASSES: enzyme, differentiate
func.func private @square(%x: f32) -> f32 {
  %r = arith.mulf %x, %x : f32
  return %r : f32
}
func.func @f(%x: f32, %dx: f32) -> f32 {
  %r = enzyme.fwddiff @square(%x, %dx)
      {activity = [#enzyme<activity enzyme_dup>], ret_activity = [#enzyme<activity enzyme_dupnoneed>]} : (f32, f32) -> f32
  return %r : f32
}
// -----
// PASSES: inline-flow-dispatches, iree-preprocessing-rematerialize-parallel-ops, rematerialize
#same = affine_map<(i) -> (i)>
func.func @f(%x: tensor<4xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %r = flow.dispatch.region -> (tensor<4xf32>) {
    %a = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) {
    ^bb0(%v: f32, %old: f32):
      %w = arith.negf %v : f32
      linalg.yield %w : f32
    } -> tensor<4xf32>
    %b = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} ins(%a : tensor<4xf32>) outs(%out : tensor<4xf32>) {
    ^bb0(%v: f32, %old: f32):
      %w = arith.mulf %v, %v : f32
      linalg.yield %w : f32
    } -> tensor<4xf32>
    flow.return %b : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
// -----
// PASSES: cpu-tile-contractions, cpu-vectorize
func.func @f(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  linalg.matmul ins(%a, %b : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
  return
}
// -----
// PASSES: cpu-reuse-buffers
func.func @f(%x: f32, %n: index, %step: index) {
  scf.for %i = %step to %n step %step {
    %a = memref.alloc() : memref<f32>
    memref.store %x, %a[] : memref<f32>
    memref.dealloc %a : memref<f32>
  }
  return
}
