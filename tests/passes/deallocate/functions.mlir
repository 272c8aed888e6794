// RUN: %opt %s --pass-pipeline='builtin.module(deallocate)' --verify-diagnostics -o %t
// RUN: FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=memref.copy < %t

!buf = memref<8xf32>
func.func private @use(!buf)

// CHECK-LABEL: @fresh_or_given
//  CHECK-SAME: -> (memref<8xf32>, i1)
func.func private @fresh_or_given(%c: i1, %given: !buf) -> !buf {
  cf.cond_br %c, ^fresh, ^given
^fresh:
  %a = memref.alloc() : !buf
  return %a : !buf
^given:
  return %given : !buf
}

// A public function copies only on the path where its result is not its own.
// CHECK-LABEL: @exported
//       CHECK: %[[R:.*]]:2 = call @fresh_or_given
//       CHECK: scf.if %[[R]]#1
//  CHECK-NEXT:   scf.yield %[[R]]#0
//       CHECK:   memref.copy %[[R]]#0
func.func @exported(%c: i1, %given: !buf) -> !buf {
  %r = call @fresh_or_given(%c, %given) : (i1, !buf) -> !buf
  return %r : !buf
}

// CHECK-LABEL: @consume
//       CHECK: memref.dealloc
func.func private @consume(%given: !buf) {
  memref.dealloc %given : !buf
  return
}

// CHECK-LABEL: @freed_by_the_callee
func.func @freed_by_the_callee() {
  %a = memref.alloc() : !buf
  call @consume(%a) : (!buf) -> ()
  return
}

// CHECK-LABEL: @maybe_consume
//  CHECK-SAME: -> i1
//       CHECK: memref.dealloc
func.func private @maybe_consume(%c: i1, %given: !buf) {
  scf.if %c {
    memref.dealloc %given : !buf
  }
  return
}

// CHECK-LABEL: @maybe_freed_by_the_callee
//       CHECK: %[[FREED:.*]] = call @maybe_consume
//       CHECK: %[[KEPT:.*]] = arith.xori %[[FREED]], %true
//       CHECK: scf.if %[[KEPT]]
//  CHECK-NEXT:   memref.dealloc
func.func @maybe_freed_by_the_callee(%c: i1) {
  %a = memref.alloc() : !buf
  call @maybe_consume(%c, %a) : (i1, !buf) -> ()
  return
}

// A public function cannot say whether it has freed its argument.
// CHECK-LABEL: @public_maybe_consume
//       CHECK: memref.dealloc
func.func @public_maybe_consume(%c: i1, %given: !buf) {
  scf.if %c {
    memref.dealloc %given : !buf
  }
  return
}

func.func @maybe_freed_by_a_public_callee(%c: i1) {
  // expected-warning @+1 {{this buffer may leak}}
  %a = memref.alloc() : !buf
  // expected-note @+1 {{'func.call' may keep it}}
  call @public_maybe_consume(%c, %a) : (i1, !buf) -> ()
  return
}

// CHECK-LABEL: @address_taken
//       CHECK: memref.copy
func.func private @address_taken(%given: !buf) -> !buf {
  return %given : !buf
}

// CHECK-LABEL: @indirect
//       CHECK: call_indirect
// CHECK-COUNT-2: memref.dealloc
func.func @indirect() {
  %f = constant @address_taken : (!buf) -> !buf
  %a = memref.alloc() : !buf
  %r = call_indirect %f(%a) : (!buf) -> !buf
  return
}

// CHECK-LABEL: @passes_through
//  CHECK-SAME: -> memref<8xf32> {
func.func private @passes_through(%c: i1, %given: !buf) -> !buf {
  %r = scf.if %c -> !buf {
    %again = func.call @passes_through(%c, %given) : (i1, !buf) -> !buf
    scf.yield %again : !buf
  } else {
    scf.yield %given : !buf
  }
  return %r : !buf
}

// CHECK-LABEL: @recursion_needs_no_flag
//       CHECK: %[[A:.*]] = memref.alloc
//       CHECK: call @use
//  CHECK-NEXT: memref.dealloc %[[A]] :
func.func @recursion_needs_no_flag(%c: i1) {
  %a = memref.alloc() : !buf
  %r = call @passes_through(%c, %a) : (i1, !buf) -> !buf
  call @use(%r) : (!buf) -> ()
  return
}

// CHECK-LABEL: @never_returns
func.func private @never_returns() -> !buf {
  %r = call @never_returns() : () -> !buf
  return %r : !buf
}
