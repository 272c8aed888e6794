// RUN: %opt %s --pass-pipeline='builtin.module(func.func(rematerialize))' --mlir-print-local-scope | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(func.func(rematerialize))' --mlir-print-local-scope \
// RUN:   --mlir-print-debuginfo | FileCheck %s --check-prefix=LOC
// RUN: %opt %S/Inputs/softmax.mlir --pass-pipeline='builtin.module(func.func(rematerialize))' \
// RUN:   | FileCheck %s --check-prefix=SOFTMAX --implicit-check-not=linalg.generic

// SOFTMAX-LABEL: func @softmax
// SOFTMAX: linalg.generic
// SOFTMAX:   arith.maximumf
// SOFTMAX: linalg.generic {{.*}} outs(%{{[0-9]+}} : tensor<64xf32>)
// SOFTMAX:   math.exp
// SOFTMAX:   arith.addf
// SOFTMAX: linalg.generic
// SOFTMAX:   math.exp
// SOFTMAX:   arith.divf
// SOFTMAX-LABEL: func @main
// SOFTMAX: linalg.generic

#id = affine_map<(i) -> (i)>

// CHECK-LABEL: func @named_ops(
// CHECK-NEXT: tensor.empty
// CHECK-NEXT: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK-SAME:   ins(%arg0, %arg1 :
// CHECK-SAME:   attrs = {tag = 7 : i64}
// CHECK-NOT: linalg.{{generic|add|transpose|broadcast}}
// LOC-LABEL: func @named_ops(
// LOC: } -> tensor<3x2xf32> loc(fused["broadcast", "transpose", "add"])
func.func @named_ops(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<3x2xf32> {
  %e = tensor.empty() : tensor<3x2xf32>
  %t = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) permutation = [1, 0] loc("transpose")
  %w = linalg.broadcast ins(%b : tensor<3xf32>) outs(%e : tensor<3x2xf32>) dimensions = [1] loc("broadcast")
  %r = linalg.add {tag = 7} ins(%t, %w : tensor<3x2xf32>, tensor<3x2xf32>) outs(%e : tensor<3x2xf32>) -> tensor<3x2xf32> loc("add")
  return %r : tensor<3x2xf32>
}

// Nothing is left to read, so an empty operand bounds the loop.
// CHECK-LABEL: func @sum_of_indices(
// CHECK: %[[BOUND:.*]] = tensor.empty(%{{.*}}) : tensor<?xi8>
// CHECK: linalg.generic {{.*}} ins(%[[BOUND]] : tensor<?xi8>) outs(%arg1 :
// CHECK:   linalg.index 0
// CHECK-NOT: linalg.generic
func.func @sum_of_indices(%n: index, %zero: tensor<index>) -> tensor<index> {
  %e = tensor.empty(%n) : tensor<?xindex>
  %iota = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%e : tensor<?xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<?xindex>
  %sum = linalg.reduce { arith.addi } ins(%iota : tensor<?xindex>) outs(%zero : tensor<index>) dimensions = [0]
  return %sum : tensor<index>
}

// Serving as a destination, or giving its size, doesn't keep a producer alive.
// CHECK-LABEL: func @destination_and_size(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg1
// CHECK: %[[R:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<?xf32>) outs(%arg1 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   %[[EXP:.*]] = math.exp
// CHECK-NEXT:   arith.mulf %[[EXP]], %[[EXP]]
// CHECK: return %[[R]], %[[SIZE]]
func.func @destination_and_size(%x: tensor<?xf32>, %e: tensor<?xf32>) -> (tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %p = linalg.exp ins(%x : tensor<?xf32>) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  %n = tensor.dim %p, %c0 : tensor<?xf32>
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%p : tensor<?xf32>) outs(%p : tensor<?xf32>) {
  ^bb0(%in: f32, %out: f32):
    %m = arith.mulf %in, %out : f32
    linalg.yield %m : f32
  } -> tensor<?xf32>
  return %r, %n : tensor<?xf32>, index
}

// CHECK-LABEL: func @unused_parts(
// CHECK-NEXT: linalg.generic {doc = "kept", {{.*}} ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>)
// CHECK-NOT: math.sin
// CHECK: return
func.func @unused_parts(%x: tensor<4xf32>, %y: tensor<4xf32>, %e: tensor<4xf32>) -> tensor<4xf32> {
  %p = linalg.exp ins(%x : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r:2 = linalg.generic {doc = "kept", indexing_maps = [#id, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%p, %y : tensor<4xf32>, tensor<4xf32>) outs(%e, %e : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %out0: f32, %out1: f32):
    %s = math.sin %b : f32
    linalg.yield %s, %a : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  return %r#1 : tensor<4xf32>
}

// CHECK-LABEL: func @bound_beside_a_constant(
// CHECK: %[[BOUND:.*]] = tensor.empty() : tensor<5xi8>
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0, %[[BOUND]] :
func.func @bound_beside_a_constant(%s: f32, %init: tensor<f32>) -> tensor<f32> {
  %e = tensor.empty() : tensor<1x5xf32>
  %p = linalg.fill ins(%s : f32) outs(%e : tensor<1x5xf32>) -> tensor<1x5xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (0, i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%p : tensor<1x5xf32>) outs(%init : tensor<f32>) {
  ^bb0(%a: f32, %sum: f32):
    %0 = arith.addf %sum, %a : f32
    linalg.yield %0 : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: func @buffer_freed_afterwards(
// CHECK-NEXT: bufferization.to_tensor
// CHECK-NEXT: linalg.generic
// CHECK-NOT: linalg.{{generic|exp|log}}
func.func @buffer_freed_afterwards(%m: memref<4xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %x = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %p = linalg.exp ins(%x : tensor<4xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.log ins(%p : tensor<4xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %r : tensor<4xf32>
}
