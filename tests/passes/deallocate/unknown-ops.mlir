// DEFINE: %{run} = %opt %s --allow-unregistered-dialect -o %t --pass-pipeline
// RUN: %{run}='builtin.module(deallocate)' 2>&1 | FileCheck %s --check-prefixes=WARNING,YAML
// RUN: FileCheck %s --implicit-check-not=memref.dealloc < %t
// RUN: not %{run}='builtin.module(deallocate{unknown-ops=error})' 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=ERROR,YAML

// WARNING: warning: unknown memory effects: 'dev.pick', 'dev.scope', 'dev.jump'; assuming that
//   ERROR: error: unknown memory effects: 'dev.pick', 'dev.scope', 'dev.jump'{{$}}
//      YAML: effects:
// YAML-NEXT:   dev.pick: [read, write] # its result is never freed
// YAML-NEXT:   dev.scope: [loops]
// YAML-NEXT:   dev.jump: [read, write]
//      YAML: note: first use of 'dev.scope'
// WARNING: note: 'memref.dealloc' frees what may be an alias of it
// WARNING: note: 'memref.store' may keep a reference to it
// WARNING: note: 'dev.jump' may keep it

!buf = memref<8xf32>
func.func private @use(!buf)

// CHECK-LABEL: @results_may_alias
//       CHECK: %[[A:.*]] = memref.alloc
//       CHECK: %[[B:.*]] = memref.alloc
//       CHECK: call @use
//   CHECK-DAG: memref.dealloc %[[A]] :
//   CHECK-DAG: memref.dealloc %[[B]] :
func.func @results_may_alias(%c: i1, %given: !buf) {
  %a = memref.alloc() : !buf
  %b = memref.alloc() : !buf
  %r = "dev.pick"(%a, %b) : (!buf, !buf) -> !buf
  %merged = scf.if %c -> !buf {
    scf.yield %r : !buf
  } else {
    scf.yield %given : !buf
  }
  call @use(%merged) : (!buf) -> ()
  return
}

// CHECK-LABEL: @regions_may_repeat
//       CHECK: })
//  CHECK-NEXT: memref.dealloc
func.func @regions_may_repeat() {
  %a = memref.alloc() : !buf
  "dev.scope"() ({
    memref.copy %a, %a : !buf to !buf
    "dev.yield"() : () -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @aliases_out_of_sight
//       CHECK: %[[R:.*]] = "dev.pick"
//       CHECK: memref.dealloc %[[R]]
func.func @aliases_out_of_sight(%cell: memref<!buf>) {
  %a = memref.alloc() : !buf
  %r = "dev.pick"(%a) : (!buf) -> !buf
  memref.dealloc %r : !buf
  %b = memref.alloc() : !buf
  %s = "dev.pick"(%b) : (!buf) -> !buf
  memref.store %s, %cell[] : memref<!buf>
  %c = memref.alloc() : !buf
  "dev.jump"(%c)[^next] : (!buf) -> ()
^next(%t: !buf):
  call @use(%t) : (!buf) -> ()
  return
}
