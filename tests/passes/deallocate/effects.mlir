// DEFINE: %{effects} = dev.sample=alloc+read,dev.release=free:1,dev.window=view,dev.hold=capture,dev.own=alloc+manual,dev.once=runs-once,dev.each=loops
// RUN: %opt %s --allow-unregistered-dialect --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(deallocate{effects=%{effects} unknown-ops=error})' \
// RUN:   | FileCheck %s --implicit-check-not=memref.dealloc

!buf = memref<8xf32>
func.func private @use(!buf)

// CHECK-LABEL: @allocates_and_frees
//       CHECK: %[[A:.*]] = memref.alloc
//       CHECK: %[[S:.*]] = "dev.sample"
//       CHECK: "dev.release"(%[[S]], %[[A]])
//  CHECK-NEXT: memref.dealloc %[[S]]
func.func @allocates_and_frees() {
  %a = memref.alloc() : !buf
  %s = "dev.sample"(%a) : (!buf) -> !buf
  %m = "dev.own"() : () -> !buf
  "dev.touches_no_buffer"() : () -> ()
  "dev.release"(%s, %a) : (!buf, !buf) -> ()
  return
}

// CHECK-LABEL: @view
//       CHECK: %[[A:.*]] = memref.alloc
//       CHECK: call @use
//  CHECK-NEXT: memref.dealloc %[[A]]
func.func @view() {
  %a = memref.alloc() : !buf
  %w = "dev.window"(%a) : (!buf) -> !buf
  call @use(%w) : (!buf) -> ()
  return
}

func.func @capture() {
  // expected-warning @+1 {{this buffer may leak}}
  %a = memref.alloc() : !buf
  // expected-note @+1 {{'dev.hold' may keep it}}
  "dev.hold"(%a) : (!buf) -> ()
  return
}

// CHECK-LABEL: @regions
//       CHECK: %[[R:.*]] = "dev.once"
//       CHECK: "dev.each"
//       CHECK:   %[[S:.*]] = "dev.sample"
//  CHECK-NEXT:   memref.dealloc %[[S]]
//  CHECK-NEXT:   "dev.yield"
//  CHECK-NEXT: })
//  CHECK-NEXT: memref.dealloc %[[R]]
func.func @regions() {
  %r = "dev.once"() ({
    %a = memref.alloc() : !buf
    "dev.yield"(%a) : (!buf) -> ()
  }) : () -> !buf
  "dev.each"() ({
    %s = "dev.sample"(%r) : (!buf) -> !buf
    "dev.yield"() : () -> ()
  }) : () -> ()
  return
}
