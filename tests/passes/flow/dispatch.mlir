// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(inline-flow-dispatches)' | FileCheck %s --check-prefix=INLINED

// CHECK-LABEL: func @sized(
// CHECK: flow.dispatch.region[%arg1, %arg2] -> (tensor<?x4x?xf32>{%arg1, %arg2}, index) attributes {tag} {
// CHECK:   flow.return %arg0, %{{.*}} : tensor<?x4x?xf32>, index
// CHECK: } count(%[[X:.*]]: index, %[[Y:.*]]: index) -> (index, index, index) {
// CHECK:   flow.return %[[X]], %[[Y]], %[[Y]]
// INLINED-LABEL: func @sized(
// INLINED-NEXT: %[[SUM:.*]] = arith.addi
// INLINED-NEXT: return %arg0, %[[SUM]]
func.func @sized(%t: tensor<?x4x?xf32>, %m: index, %n: index) -> (tensor<?x4x?xf32>, index) {
  %r:2 = flow.dispatch.region[%m, %n] -> (tensor<?x4x?xf32>{%m, %n}, index) attributes {tag} {
    %sum = arith.addi %m, %n : index
    flow.return %t, %sum : tensor<?x4x?xf32>, index
  } count(%x: index, %y: index) -> (index, index, index) {
    flow.return %x, %y, %y : index, index, index
  }
  return %r#0, %r#1 : tensor<?x4x?xf32>, index
}

// CHECK-LABEL: func @nested(
// CHECK: flow.dispatch.region -> (f32) {
// CHECK:   flow.dispatch.region -> () {
// CHECK:     "flow.tensor.trace"(%arg0)
// INLINED-LABEL: func @nested(
// INLINED-NEXT: "flow.tensor.trace"(%arg0)
// INLINED-NEXT: return %arg0
func.func @nested(%x: f32) -> f32 {
  %r = flow.dispatch.region -> (f32) {
    flow.dispatch.region {
      "flow.tensor.trace"(%x) : (f32) -> ()
      flow.return
    }
    flow.return %x : f32
  }
  return %r : f32
}
