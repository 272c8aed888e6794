// RUN: %opt %s --pass-pipeline='builtin.module(deallocate)' -o %t
// RUN: FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=memref.copy < %t
// RUN: %opt %t --pass-pipeline='builtin.module(deallocate)' | diff %t -

!buf = memref<8xf32>
func.func private @use(!buf)

// CHECK-LABEL: @after_the_last_view
//       CHECK: %[[A:.*]] = memref.alloc
//       CHECK: memref.load
//  CHECK-NEXT: memref.dealloc %[[A]] :
func.func @after_the_last_view(%i: index) -> f32 {
  %a = memref.alloc() : memref<2x4xf32>
  %t = memref.transpose %a (i, j) -> (j, i) : memref<2x4xf32> to memref<4x2xf32, strided<[1, 4]>>
  %x = memref.load %t[%i, %i] : memref<4x2xf32, strided<[1, 4]>>
  %y = arith.addf %x, %x : f32
  return %y : f32
}

// CHECK-LABEL: @freed_on_one_path
//       CHECK: scf.if
//  CHECK-NEXT:   memref.dealloc %[[A:.*]] :
//  CHECK-NEXT: } else {
//  CHECK-NEXT:   memref.dealloc %[[A]] :
func.func @freed_on_one_path(%c: i1) {
  %a = memref.alloc() : !buf
  scf.if %c {
    memref.dealloc %a : !buf
  }
  return
}

// CHECK-LABEL: @affine_if
//       CHECK: call @use(%[[A:.*]]) :
//  CHECK-NEXT:   memref.dealloc %[[A]] :
//  CHECK-NEXT: } else {
//  CHECK-NEXT:   memref.dealloc %[[A]] :
func.func @affine_if(%n: index) {
  %a = memref.alloc() : !buf
  affine.if affine_set<()[n] : (n - 1 >= 0)>()[%n] {
    func.call @use(%a) : (!buf) -> ()
  }
  return
}

// CHECK-LABEL: @flag_where_the_path_decides
//       CHECK: %[[R:.*]]:2 = scf.if %{{.*}} -> (memref<8xf32>, i1)
//       CHECK: scf.if %[[R]]#1 {
//  CHECK-NEXT:   memref.dealloc %[[R]]#0
func.func @flag_where_the_path_decides(%c: i1, %given: !buf) {
  %r = scf.if %c -> !buf {
    %a = memref.alloc() : !buf
    scf.yield %a : !buf
  } else {
    scf.yield %given : !buf
  }
  call @use(%r) : (!buf) -> ()
  return
}

// CHECK-LABEL: @no_flag_when_the_sources_live_on
//   CHECK-NOT: scf.if
// CHECK-COUNT-2: memref.dealloc
func.func @no_flag_when_the_sources_live_on(%lb: index, %ub: index) {
  %a = memref.alloc() : !buf
  %b = memref.alloc() : !buf
  %r:2 = scf.for %i = %lb to %ub step %ub iter_args(%x = %a, %y = %b) -> (!buf, !buf) {
    func.call @use(%x) : (!buf) -> ()
    scf.yield %y, %x : !buf, !buf
  }
  call @use(%a) : (!buf) -> ()
  call @use(%b) : (!buf) -> ()
  return
}

// CHECK-LABEL: @select_reuses_its_condition
//  CHECK-SAME: (%[[C:.*]]: i1)
//   CHECK-NOT: extract_aligned_pointer
//       CHECK: scf.if
//  CHECK-NEXT:   memref.dealloc
//       CHECK: scf.if %[[C]]
//  CHECK-NEXT:   memref.dealloc
//       CHECK: call @use
//  CHECK-NEXT: memref.dealloc
func.func @select_reuses_its_condition(%c: i1) {
  %a = memref.alloc() : !buf
  %b = memref.alloc() : !buf
  %r = arith.select %c, %a, %b : !buf
  call @use(%r) : (!buf) -> ()
  return
}

// CHECK-LABEL: @merged_views_free_their_base
//       CHECK: %[[R:.*]] = scf.execute_region
//       CHECK: %[[BASE:[a-z_]*]], {{.*}} = memref.extract_strided_metadata %[[R]]
//  CHECK-NEXT: memref.dealloc %[[BASE]]
func.func @merged_views_free_their_base() {
  %r = scf.execute_region -> !buf {
    %a = memref.alloc() : memref<2x4xf32>
    %flat = memref.collapse_shape %a [[0, 1]] : memref<2x4xf32> into !buf
    scf.yield %flat : !buf
  }
  call @use(%r) : (!buf) -> ()
  return
}

// CHECK-LABEL: @only_one_edge_needs_it
//       CHECK: cf.cond_br %{{.*}}, ^[[USE:.*]], ^[[SKIP:.*]]
//       CHECK: ^[[USE]]:
//       CHECK:   memref.dealloc
//       CHECK: ^[[SKIP]]:
//  CHECK-NEXT:   memref.dealloc
//  CHECK-NEXT:   cf.br
func.func @only_one_edge_needs_it(%c: i1) {
  %a = memref.alloc() : !buf
  cf.cond_br %c, ^use, ^end
^use:
  call @use(%a) : (!buf) -> ()
  cf.br ^end
^end:
  return
^unreachable:
  call @use(%a) : (!buf) -> ()
  cf.br ^end
}

// Comparing with the address of poison would be undefined.
// CHECK-LABEL: @poison
//       CHECK: scf.if %{{.*}} -> (memref<8xf32>, i1, index)
//       CHECK: memref.dealloc
//       CHECK: memref.dealloc
func.func @poison(%c: i1) {
  %a = memref.alloc() : !buf
  %r = scf.if %c -> !buf {
    scf.yield %a : !buf
  } else {
    %none = ub.poison : !buf
    scf.yield %none : !buf
  }
  call @use(%a) : (!buf) -> ()
  call @use(%r) : (!buf) -> ()
  return
}

// CHECK-LABEL: @alloca_scope_and_unranked
//       CHECK: call @any(%[[R:.*]]) :
//  CHECK-NEXT: memref.dealloc %[[R]] : memref<*xf32>
func.func private @any(memref<*xf32>)
func.func @alloca_scope_and_unranked() {
  %r = memref.alloca_scope -> memref<*xf32> {
    %stack = memref.alloca() : !buf
    %a = bufferization.clone %stack : !buf to !buf
    %any = memref.cast %a : !buf to memref<*xf32>
    memref.alloca_scope.return %any : memref<*xf32>
  }
  call @any(%r) : (memref<*xf32>) -> ()
  return
}

// CHECK-LABEL: module @nested
//       CHECK: call @make
//  CHECK-NEXT: memref.dealloc
module @nested {
  func.func private @make() -> !buf
  func.func @results_of_declarations_are_owned() {
    %a = call @make() : () -> !buf
    return
  }
}
