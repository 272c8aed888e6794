// RUN: %opt %s --pass-pipeline='builtin.module(func.func(rematerialize{within=flow.dispatch.region}))' \
// RUN:   --remarks-filter=rematerialize 2>%t | FileCheck %s --check-prefixes=CHECK,MEMORY
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: %opt %s --pass-pipeline='builtin.module(func.func(iree-preprocessing-rematerialize-parallel-ops))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,IREE

!v = tensor<4xf32>

// CHECK-LABEL: func @f(
// CHECK-NEXT: linalg.ceil
// CHECK-NEXT: linalg.abs
// CHECK-NEXT: %[[OUTSIDE:.*]] = linalg.negf
// CHECK-NEXT: flow.dispatch.region
// CHECK-NEXT:   %[[SHARED:.*]] = linalg.generic {{.*}} ins(%[[OUTSIDE]] :
// CHECK:          math.exp
// CHECK-NEXT:     math.sqrt
// MEMORY:       linalg.log ins(%[[SHARED]] :
// IREE:         linalg.generic {{.*}} ins(%[[OUTSIDE]] :
// IREE:           math.exp
// IREE-NEXT:      math.sqrt
// IREE-NEXT:      math.log
// CHECK:        flow.return %[[SHARED]],
// REMARK: fused linalg.exp into linalg.sqrt
func.func @f(%x: !v) -> (!v, !v) {
  %dead = linalg.ceil ins(%x : !v) outs(%x : !v) -> !v
  %a = linalg.abs ins(%x : !v) outs(%x : !v) -> !v
  %b = linalg.negf ins(%a : !v) outs(%x : !v) -> !v
  %r:2 = flow.dispatch.region -> (!v, !v) {
    %c = linalg.exp ins(%b : !v) outs(%x : !v) -> !v
    %d = linalg.sqrt ins(%c : !v) outs(%x : !v) -> !v
    %e = linalg.log ins(%d : !v) outs(%x : !v) -> !v
    flow.return %d, %e : !v, !v
  }
  return %r#0, %r#1 : !v, !v
}
