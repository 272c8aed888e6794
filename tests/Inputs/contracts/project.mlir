// PASSES: record-signatures, safe-cse, safe-canonicalize, safe-inline, legalize-for-llvm
func.func private @twice(%x: f32) -> f32 {
  %a = math.log1p %x : f32
  %b = math.log1p %x : f32
  %sum = arith.addf %a, %b : f32
  return %sum : f32
}
func.func @f(%x: f32, %n: ui8) -> f32 {
  %dead = arith.constant 0 : i32
  %r = call @twice(%x) : (f32) -> f32
  return %r : f32
}
// -----
// PASSES: enzyme-wrap{infn=square outfn=d_square argTys=enzyme_dup retTys=enzyme_dup mode=ForwardMode}
// PASSES: differentiate{function=square}, batch{function=square sizes=4}
func.func @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}
// -----
// PASSES: decompose-composite-ops
func.func @f(%t: tensor<4xui8>) -> tensor<4xi8> {
  %r = builtin.unrealized_conversion_cast %t : tensor<4xui8> to tensor<4xi8>
  return %r : tensor<4xi8>
}
// -----
// PASSES: release-stack-in-loops
func.func private @use(memref<?xf32>)
func.func @f(%n: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %m = memref.alloca(%i) : memref<?xf32>
    func.call @use(%m) : (memref<?xf32>) -> ()
  }
  return
}
// -----
// PASSES: erase-transform-schedule, test-transform-dialect-erase-schedule, transform-infer-effects
// ONLY READ BY: transform-dialect-check-uses
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}
// -----
// PASSES: prepare-tosa
func.func @f(%wanted: tensor<1xi1>, %a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = "tosa.cond_if"(%wanted) ({
    tosa.yield %a : tensor<4xf32>
  }, {
    tosa.yield %b : tensor<4xf32>
  }) : (tensor<1xi1>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// IN TURN: cpu-size-blocks{max-peak-bytes=2048}, limit-peak-heap{max-peak-bytes=1024}, bufferize-tensors, check-peak-heap
func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %r = linalg.exp ins(%t : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// PASSES: cpu-share-kernels
func.func @f(%a: memref<8x8xf32>, %b: memref<8x8xf32>, %c: memref<8x8xf32>) {
  linalg.matmul ins(%a, %b : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  linalg.matmul ins(%b, %c : memref<8x8xf32>, memref<8x8xf32>) outs(%a : memref<8x8xf32>)
  return
}
