// RUN: %opt %s --pass-pipeline='builtin.module(func.func(rematerialize{policy=speed}))' \
// RUN:   --remarks-filter=rematerialize 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: %opt %s --pass-pipeline='builtin.module(func.func(rematerialize))' | FileCheck %s --check-prefix=MEMORY

// MEMORY-NOT: linalg.{{negf|tanh}}
// REMARK: kept linalg.tanh: recomputing it would cost more than storing it

!v = tensor<512xf32>
!m = tensor<512x512xf32>

// CHECK-LABEL: func @cheap(
// CHECK-NOT: linalg.negf
func.func @cheap(%x: !m) -> (!m, !m) {
  %p = linalg.negf ins(%x : !m) outs(%x : !m) -> !m
  %a = linalg.abs ins(%p : !m) outs(%x : !m) -> !m
  %b = linalg.ceil ins(%p : !m) outs(%x : !m) -> !m
  return %a, %b : !m, !m
}

// CHECK-LABEL: func @costly(
// CHECK-NEXT: linalg.tanh
func.func @costly(%x: !m) -> (!m, !m) {
  %p = linalg.tanh ins(%x : !m) outs(%x : !m) -> !m
  %a = linalg.abs ins(%p : !m) outs(%x : !m) -> !m
  %b = linalg.ceil ins(%p : !m) outs(%x : !m) -> !m
  return %a, %b : !m, !m
}

// The broadcast goes, but the row that it repeats is computed once.
// CHECK-LABEL: func @broadcast(
// CHECK-NEXT: %[[ROW:.*]] = linalg.tanh
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg1, %[[ROW]] :
func.func @broadcast(%v: !v, %x: !m) -> !m {
  %p = linalg.tanh ins(%v : !v) outs(%v : !v) -> !v
  %w = linalg.broadcast ins(%p : !v) outs(%x : !m) dimensions = [0]
  %r = linalg.add ins(%x, %w : !m, !m) outs(%x : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @loop_invariant(
// CHECK-NEXT: linalg.tanh
func.func @loop_invariant(%x: !m, %n: index, %step: index) -> !m {
  %p = linalg.tanh ins(%x : !m) outs(%x : !m) -> !m
  %r = scf.for %i = %step to %n step %step iter_args(%sum = %x) -> !m {
    %next = linalg.add ins(%sum, %p : !m, !m) outs(%sum : !m) -> !m
    scf.yield %next : !m
  }
  return %r : !m
}
