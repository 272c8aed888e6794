// RUN: %opt %s --pass-pipeline='builtin.module(deallocate)' --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=memref.dealloc
// RUN: %opt %s --pass-pipeline='builtin.module(deallocate{strategy=arena})' --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=memref.dealloc

!buf = memref<8xf32>

// CHECK-LABEL: @create
//   CHECK-NOT: memref.copy
func.func @create() -> !buf {
  %m = memref.alloc() {bufferization.manual_deallocation} : !buf
  return %m : !buf
}

// CHECK-LABEL: @never_freed
func.func @never_freed(%n: index) {
  %made = call @create() : () -> !buf
  %m = memref.alloc() {bufferization.manual_deallocation} : !buf
  %grown = memref.realloc %m(%n) : !buf to memref<?xf32>
  return
}

// CHECK-LABEL: @asserts_where_the_path_decides
//  CHECK-SAME: (%[[C:.*]]: i1)
//       CHECK: %[[A:.*]] = memref.alloc() :
//       CHECK: cf.assert
//       CHECK: scf.if %[[C]]
//  CHECK-NEXT:   memref.dealloc %[[A]]
//       CHECK: memref.dealloc %{{.*}} {bufferization.manual_deallocation
//       CHECK: scf.if
//  CHECK-NEXT:   memref.dealloc
func.func @asserts_where_the_path_decides(%c: i1) {
  %m = memref.alloc() {bufferization.manual_deallocation} : !buf
  %a = memref.alloc() : !buf
  %r = arith.select %c, %m, %a : !buf
  memref.dealloc %r {bufferization.manual_deallocation} : !buf
  return
}

// -----

func.func private @destroy(%given: memref<8xf32>) {
  memref.dealloc %given {bufferization.manual_deallocation} : memref<8xf32>
  return
}

func.func @provably_managed() {
  // expected-note @+1 {{mark this allocation 'bufferization.manual_deallocation' too}}
  %a = memref.alloc() : memref<8xf32>
  // expected-error @+1 {{frees under manual deallocation a buffer that is freed automatically}}
  memref.dealloc %a {bufferization.manual_deallocation} : memref<8xf32>
  // expected-note @+1 {{mark this allocation}}
  %b = memref.alloc() : memref<8xf32>
  // expected-error @+1 {{'func.call' frees under manual deallocation}}
  call @destroy(%b) : (memref<8xf32>) -> ()
  return
}
