// What the batched code looks like. The other tests run it.
// RUN: %opt %s --split-input-file --pass-pipeline='builtin.module(batch)' | FileCheck %s
// RUN: %opt %s --split-input-file --pass-pipeline='builtin.module(enzyme-batch)' | FileCheck %s

// Matmuls stay contractions, and what is shared is computed once and never repeated.
// CHECK-LABEL: func.func private @batched_layers(
// CHECK-NOT: {{scf.for|linalg.broadcast}}
// CHECK: %[[W:.*]] = math.exp %arg1 : tensor<2x2xf32>
// CHECK-NOT: {{scf.for|linalg.broadcast}}
// CHECK: linalg.generic {{.*}} ["parallel", "parallel", "parallel", "reduction"]} ins(%arg0, %[[W]] :
// CHECK-NOT: {{scf.for|linalg.broadcast}}
// CHECK: linalg.batch_matmul
// CHECK-NEXT: return
func.func @layers(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %0 = math.exp %w : tensor<2x2xf32>
  %1 = linalg.matmul ins(%x, %0 : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = linalg.matmul ins(%1, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

func.func @main(%x: tensor<8x2x2xf32>, %w: tensor<2x2xf32>) {
  %0 = enzyme.batch @layers(%x, %w) <batch_shape = [8]> : (tensor<8x2x2xf32>, tensor<2x2xf32>) -> tensor<8x2x2xf32>
  return
}

// -----

// A loop with shared bounds keeps its shape and its attributes, and scalar ops share one generic.
// CHECK-LABEL: func.func private @batched_power(
// CHECK: scf.for %{{.*}} to %arg1 {{.*}} -> (tensor<8xf32>) {
// CHECK-NEXT: tensor.empty
// CHECK-NEXT: linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: math.sin
// CHECK: } {enzyme.enable_checkpointing = true}
func.func @power(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> f32 {
    %1 = arith.mulf %a, %x : f32
    %2 = math.sin %1 : f32
    scf.yield %2 : f32
  } {enzyme.enable_checkpointing = true}
  return %0 : f32
}

func.func @main(%x: tensor<8xf32>, %n: index) {
  %0 = enzyme.batch @power(%x, %n) <batch_shape = [8]> : (tensor<8xf32>, index) -> tensor<8xf32>
  return
}

// -----

// There is one clone per callee, sizes and sharing, in the callee's module.
// CHECK-LABEL: module @nested
// CHECK: func.func @main
// CHECK-NEXT: call @batched_add(
// CHECK-NEXT: call @batched_add(
// CHECK-NEXT: call @[[SHARED:batched_add_[0-9]+]](
// CHECK-NEXT: call @batched_twice(
// CHECK: func.func private @batched_add(
// CHECK: func.func private @[[SHARED]](
// CHECK: func.func private @batched_twice(
// CHECK-NEXT: call @batched_add(
// CHECK-NOT: func.func
// CHECK: // ---
module {
  module @nested {
    func.func @add(%x: f32, %y: f32) -> f32 {
      %0 = arith.addf %x, %y : f32
      return %0 : f32
    }
    func.func @twice(%x: f32) -> f32 {
      %0 = call @add(%x, %x) : (f32, f32) -> f32
      return %0 : f32
    }
    func.func @main(%x: tensor<8xf32>, %y: f32) {
      %0 = enzyme.batch @add(%x, %x) <batch_shape = [8]> : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
      %1 = enzyme.batch @add(%0, %x) <batch_shape = [8]> : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
      %2 = enzyme.batch @add(%1, %y) <batch_shape = [8]> : (tensor<8xf32>, f32) -> tensor<8xf32>
      %3 = enzyme.batch @twice(%2) <batch_shape = [8]> : (tensor<8xf32>) -> tensor<8xf32>
      return
    }
  }
}

// -----

// Only what has to be is in the loop over the lanes.
// CHECK-LABEL: func.func private @batched_around(
// CHECK: math.exp %arg1 : f32
// CHECK: linalg.generic
// CHECK: scf.for
// CHECK-NEXT: tensor.extract
// CHECK-NEXT: call @external
// CHECK-NEXT: tensor.insert
// CHECK: linalg.generic
// CHECK: math.sin
func.func private @external(f32) -> f32
func.func @around(%x: f32, %shared: f32) -> f32 {
  %0 = math.exp %shared : f32
  %1 = arith.addf %x, %0 : f32
  %2 = call @external(%1) : (f32) -> f32
  %3 = math.sin %2 : f32
  return %3 : f32
}

func.func @main(%x: tensor<8xf32>, %y: f32) {
  %0 = enzyme.batch @around(%x, %y) <batch_shape = [8]> : (tensor<8xf32>, f32) -> tensor<8xf32>
  return
}
