// DEFINE: %{effects} = dev.sample=alloc+read,dev.window=view,dev.each=loops,dev.own=alloc+manual,dev.drop=free+manual
// RUN: %opt %s --allow-unregistered-dialect --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(deallocate{strategy=ownership effects=%{effects}})' \
// RUN:   | FileCheck %s --implicit-check-not=stand_in

!buf = memref<8xf32>
func.func private @use(!buf)

// CHECK-LABEL: @declared_effects
//       CHECK: %[[A:.*]] = memref.alloc
//       CHECK: %[[S:.*]] = "dev.sample"(%[[A]]) {shots = 3 : i64}
//       CHECK: %[[W:.*]] = "dev.window"(%[[S]])
//       CHECK: %[[U:.*]] = "dev.unknown"(%[[W]])
//       CHECK: "dev.each"
//       CHECK:   %[[T:.*]] = "dev.sample"(%[[U]], %{{.*}})
//  CHECK-NEXT:   memref.extract_strided_metadata %[[T]]
//  CHECK-NEXT:   memref.dealloc
//  CHECK-NEXT:   "dev.yield"
//       CHECK: "dev.drop"
//  CHECK-NEXT: %[[BASE:[a-z_]*]], {{.*}} = memref.extract_strided_metadata %[[S]]
//       CHECK: memref.dealloc %[[A]]
//       CHECK: memref.dealloc %[[BASE]]
func.func @declared_effects() {
  %a = memref.alloc() : !buf
  %s = "dev.sample"(%a) {shots = 3} : (!buf) -> !buf
  %w = "dev.window"(%s) : (!buf) -> !buf
  // expected-warning @+2 {{unknown memory effects: 'dev.unknown'}}
  // expected-note @+1 {{declare what they do}}
  %u = "dev.unknown"(%w) : (!buf) -> !buf
  "dev.each"() ({
  ^trip(%i: index):
    %t = "dev.sample"(%u, %i) : (!buf, index) -> !buf
    "dev.yield"(%i) : (index) -> ()
  }) : () -> ()
  %m = "dev.own"() : () -> !buf
  "dev.drop"(%m) : (!buf) -> ()
  return
}

// CHECK-LABEL: @same_buffer_twice
//       CHECK: memref.copy %[[A:.*]], %[[B:.*]] :
//       CHECK: return %[[A]], %[[B]]
func.func @same_buffer_twice() -> (!buf, !buf) {
  %a = memref.alloc() : !buf
  call @use(%a) : (!buf) -> ()
  return %a, %a : !buf, !buf
}
