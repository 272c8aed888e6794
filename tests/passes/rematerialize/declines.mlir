// RUN: %opt %s -o %t.before
// RUN: %opt %s --pass-pipeline='builtin.module(func.func(rematerialize{budget=2}))' -o %t.after \
// RUN:   --mlir-disable-threading --remarks-filter=rematerialize 2>&1 | FileCheck %s
// RUN: diff %t.before %t.after

#id = affine_map<(i) -> (i)>
!v = tensor<4xf32>
!m = tensor<4x4xf32>

func.func @single_elements(%x: tensor<1xf32>) -> tensor<1xf32> {
  // CHECK: declines.mlir:[[@LINE+1]]:{{.*}}kept linalg.exp: it works on single elements
  %p = linalg.exp ins(%x : tensor<1xf32>) outs(%x : tensor<1xf32>) -> tensor<1xf32>
  %r = linalg.log ins(%p : tensor<1xf32>) outs(%x : tensor<1xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

func.func @contraction(%x: !m) -> !m {
  // CHECK: kept linalg.exp: its user linalg.matmul is a contraction, where recomputing would multiply the work
  %p = linalg.exp ins(%x : !m) outs(%x : !m) -> !m
  // CHECK: kept linalg.matmul: it is a contraction
  %q = linalg.matmul ins(%p, %x : !m, !m) outs(%x : !m) -> !m
  %r = linalg.log ins(%q : !m) outs(%x : !m) -> !m
  return %r : !m
}

func.func @generic_convolution(%x: !v, %w: tensor<2xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  // CHECK: kept linalg.exp: its user linalg.generic is a contraction
  %p = linalg.exp ins(%x : !v) outs(%x : !v) -> !v
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%p, %w : !v, tensor<2xf32>) outs(%init : tensor<3xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %m = arith.mulf %a, %b : f32
    %s = arith.addf %sum, %m : f32
    linalg.yield %s : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

func.func @reduction(%x: !m, %v: !v) -> !v {
  // CHECK: kept linalg.exp: its user linalg.reduce accumulates into it
  %p = linalg.exp ins(%v : !v) outs(%v : !v) -> !v
  // CHECK: kept linalg.reduce: it is a reduction
  %q = linalg.reduce { arith.addf } ins(%x : !m) outs(%p : !v) dimensions = [1]
  %r = linalg.log ins(%q : !v) outs(%v : !v) -> !v
  return %r : !v
}

func.func @side_effects(%x: !v, %cell: memref<f32>) -> !v {
  // CHECK: kept linalg.exp: its user linalg.generic has side effects
  %p = linalg.exp ins(%x : !v) outs(%x : !v) -> !v
  // CHECK: kept linalg.generic: it has side effects
  %q = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%p : !v) outs(%x : !v) {
  ^bb0(%a: f32, %out: f32):
    memref.store %a, %cell[] : memref<f32>
    linalg.yield %a : f32
  } -> !v
  %r = linalg.log ins(%q : !v) outs(%x : !v) -> !v
  return %r : !v
}

func.func @stays_alive(%x: !v) -> (!v, !v) {
  // CHECK: kept linalg.exp: its user func.return needs the whole tensor
  %p = linalg.exp ins(%x : !v) outs(%x : !v) -> !v
  %r = linalg.log ins(%p : !v) outs(%x : !v) -> !v
  return %p, %r : !v, !v
}

func.func @diagonal(%x: !v, %m: !m) -> !m {
  // CHECK: kept linalg.generic: it does not write each element exactly once
  %p = linalg.generic {indexing_maps = [#id, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%x : !v) outs(%m : !m) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> !m
  %r = linalg.log ins(%p : !m) outs(%m : !m) -> !m
  return %r : !m
}

func.func @over_budget(%x: !v) -> !v {
  // CHECK: kept linalg.exp: its user linalg.generic would hold 3 ops, over the budget of 2
  %p = linalg.exp ins(%x : !v) outs(%x : !v) -> !v
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%p : !v) outs(%x : !v) {
  ^bb0(%a: f32, %out: f32):
    %s = math.sin %a : f32
    %c = math.cos %s : f32
    linalg.yield %c : f32
  } -> !v
  return %r : !v
}

func.func @library_call(%x: !v) -> !v {
  // CHECK: kept linalg.exp: its user linalg.generic stands for a library call
  %p = linalg.exp ins(%x : !v) outs(%x : !v) -> !v
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"], library_call = "copy"}
      ins(%p : !v) outs(%x : !v) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> !v
  return %r : !v
}

!encoded = tensor<4xf32, "tiled">
func.func @encoding(%x: !encoded) -> !encoded {
  // CHECK: kept linalg.exp: it works on tensors with an encoding
  %p = linalg.exp ins(%x : !encoded) outs(%x : !encoded) -> !encoded
  %r = linalg.log ins(%p : !encoded) outs(%x : !encoded) -> !encoded
  return %r : !encoded
}

func.func @buffer_freed(%m: memref<8xf32>, %init: !v) -> !v {
  %t = bufferization.to_tensor %m restrict : memref<8xf32> to tensor<8xf32>
  %x = tensor.extract_slice %t[0] [4] [1] : tensor<8xf32> to !v
  // CHECK: kept linalg.exp: its user linalg.log may run after a buffer that it reads has changed
  %p = linalg.exp ins(%x : !v) outs(%init : !v) -> !v
  memref.dealloc %m : memref<8xf32>
  %r = linalg.log ins(%p : !v) outs(%init : !v) -> !v
  return %r : !v
}
