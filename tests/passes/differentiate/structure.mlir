// The form of the output. Other tests check its values.
// RUN: %opt %s --pass-pipeline='builtin.module(differentiate{checkpoint=sqrt})' --mlir-print-local-scope --remarks-filter=differentiate 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

#active = #enzyme<activity enzyme_active>
#seeded = #enzyme<activity enzyme_activenoneed>
#dup = #enzyme<activity enzyme_dup>
#tangent = #enzyme<activity enzyme_dupnoneed>
#const = #enzyme<activity enzyme_const>
!matrix = tensor<4x4xf32>

// One contraction for the one active operand, and nothing of the unneeded result.
// CHECK-LABEL: func.func private @diffeproduct(
//  CHECK-SAME:     %[[A:[a-z0-9]+]]: tensor<4x4xf32>, %[[B:[a-z0-9]+]]: tensor<4x4xf32>, %[[SEED:[a-z0-9]+]]: tensor<4x4xf32>)
//   CHECK-NOT:   linalg.matmul
//       CHECK:   %[[DA:.*]] = linalg.generic {{.*}} ["parallel", "reduction", "parallel"]} ins(%[[B]], %[[SEED]] :
//  CHECK-NEXT:   ^bb0
//  CHECK-NEXT:     arith.mulf
//  CHECK-NEXT:     arith.addf
//  CHECK-NEXT:     linalg.yield
//  CHECK-NEXT:   }
//  CHECK-NEXT:   return %[[DA]]
// CHECK-LABEL: func.func private @fwddiffeproduct(
// CHECK-COUNT-2: linalg.matmul
//   CHECK-NOT:   linalg.
// CHECK-LABEL: func.func @contractions(
//  CHECK-NEXT:   call @fwddiffeproduct(
//  CHECK-NEXT:   call @diffeproduct(
//  CHECK-NEXT:   call @diffeproduct(
func.func private @product(%a: !matrix, %b: !matrix) -> !matrix {
  %zero = arith.constant dense<0.0> : !matrix
  %0 = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zero : !matrix) -> !matrix
  return %0 : !matrix
}
func.func @contractions(%a: !matrix) {
  %0 = enzyme.fwddiff @product(%a, %a, %a, %a) {activity = [#dup, #dup], ret_activity = [#tangent]} : (!matrix, !matrix, !matrix, !matrix) -> !matrix
  %1 = enzyme.autodiff @product(%a, %a, %a) {activity = [#active, #const], ret_activity = [#seeded]} : (!matrix, !matrix, !matrix) -> !matrix
  %2 = enzyme.autodiff @product(%a, %a, %a) {activity = [#active, #const], ret_activity = [#seeded]} : (!matrix, !matrix, !matrix) -> !matrix
  return
}

// A buffer that stays as it is needs no tape, and a constant one no shadow.
// CHECK-LABEL: func.func private @diffedot(
//   CHECK-NOT:   memref.alloc
//       CHECK:   return
// CHECK-LABEL: func.func private @fwddiffe2dot(
func.func private @dot(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = memref.load %b[%i] : memref<?xf32>
    %0 = math.fma %x, %y, %sum : f32
    scf.yield %0 : f32
  } {enzyme.enable_checkpointing = false}
  return %r : f32
}
func.func @buffers(%m: memref<?xf32>, %wide: memref<2x?xf32>, %n: index, %seed: f32) {
  %0 = enzyme.fwddiff @dot(%m, %wide, %m, %n) {activity = [#dup, #const, #const], ret_activity = [#tangent], width = 2} : (memref<?xf32>, memref<2x?xf32>, memref<?xf32>, index) -> tensor<2xf32>
  enzyme.autodiff @dot(%m, %m, %m, %n, %seed) {activity = [#dup, #const, #const], ret_activity = [#seeded]} : (memref<?xf32>, memref<?xf32>, memref<?xf32>, index, f32) -> ()
  return
}

// REMARK-DAG: differentiated as sequential loops: the op computes with what it gathers, or the order of its points matters
// REMARK-DAG: the loop keeps checkpoints instead of a tape
// REMARK-DAG: differentiated as sequential loops: it updates a buffer atomically
// REMARK-DAG: no checkpoints: each would be larger than what it saves
// REMARK-DAG: no checkpoints: the loop can't run again, as it holds a call or an op with unknown effects
// REMARK-DAG: no checkpoints: a 'while' loop with effects can't be run ahead
func.func private @log()
func.func private @slow(%m: memref<?xf32>, %product: memref<f32>, %n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (%n) {
    %0 = memref.atomic_rmw addf %x, %m[%c0] : (f32, memref<?xf32>) -> f32
  }
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %m[%i] : memref<?xf32>
    memref.store %0, %m[%c0] : memref<?xf32>
  }
  %q = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> f32 {
    %0 = math.sin %y : f32
    scf.yield %0 : f32
  }
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%y = %q) -> f32 {
    func.call @log() : () -> ()
    %0 = math.sin %y : f32
    scf.yield %0 : f32
  }
  %s = scf.while (%y = %r) : (f32) -> f32 {
    %more = arith.cmpf olt, %y, %x : f32
    scf.condition(%more) %y : f32
  } do {
  ^bb0(%y: f32):
    func.call @log() : () -> ()
    %0 = math.exp %y : f32
    scf.yield %0 : f32
  }
  linalg.reduce { arith.mulf } ins(%m : memref<?xf32>) outs(%product : memref<f32>) dimensions = [0]
  return %s : f32
}
func.func @remarks(%m: memref<?xf32>, %p: memref<f32>, %n: index, %x: f32) {
  %0 = enzyme.autodiff @slow(%m, %m, %p, %p, %n, %x, %x) {activity = [#dup, #dup, #const, #active], ret_activity = [#seeded]}
      : (memref<?xf32>, memref<?xf32>, memref<f32>, memref<f32>, index, f32, f32) -> f32
  return
}
