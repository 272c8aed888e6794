// RUN: %opt %s --pass-pipeline='builtin.module(deallocate{strategy=arena})' -o %t
// RUN: FileCheck %s --implicit-check-not='memref.alloc(' --implicit-check-not=memref.dealloc < %t
// RUN: %opt %t --pass-pipeline='builtin.module(deallocate{strategy=arena})' | diff %t -

!buf = memref<20xf32>
func.func private @use(!buf)

// The third buffer takes the place of the first, and the second is aligned after it.
// CHECK-LABEL: @offsets_are_reused
//       CHECK: %[[ARENA:.*]] = memref.alloc() {alignment = 256 : i64} : memref<336xi8>
//       CHECK: memref.view %[[ARENA]][%c0]
//       CHECK: memref.view %[[ARENA]][%c256]
//       CHECK: memref.view %[[ARENA]][%c0_{{.*}}]
//       CHECK: memref.copy
//  CHECK-NEXT: memref.dealloc %[[ARENA]]
func.func @offsets_are_reused() {
  %a = memref.alloc() : !buf
  %b = memref.alloc() {alignment = 256} : !buf
  memref.copy %a, %b : !buf to !buf
  %c = memref.alloc() : !buf
  memref.copy %b, %c : !buf to !buf
  return
}

// A buffer that the next trip reads keeps its place through the loop.
// CHECK-LABEL: @hoisted_out_of_branches
//       CHECK: memref.alloc() {alignment = 64 : i64} : memref<208xi8>
//       CHECK: ^bb1:
//       CHECK:   memref.view %{{.*}}[%c128]
//       CHECK:   memref.dealloc
//  CHECK-NEXT:   return
func.func @hoisted_out_of_branches(%again: i1) {
  %outer = memref.alloc() : !buf
  cf.br ^loop
^loop:
  call @use(%outer) : (!buf) -> ()
  %inner = memref.alloc() : !buf
  call @use(%inner) : (!buf) -> ()
  cf.cond_br %again, ^loop, ^done
^done:
  return
}

// CHECK-LABEL: @left_apart
//       CHECK: memref.alloc(%{{.*}}) : memref<?xf32>
//       CHECK: memref.dealloc
//       CHECK: memref.alloc() : memref<20xf32, 1>
//       CHECK: memref.dealloc
//       CHECK: memref.alloc() {bufferization.manual_deallocation}
//       CHECK: scf.forall
//       CHECK:   memref.alloc()
//       CHECK:   memref.dealloc
//       CHECK: memref.alloc() : memref<20xf32>
//       CHECK: memref.dealloc
//       CHECK: %[[RESULT:.*]] = memref.alloc() : memref<20xf32>
//       CHECK: return %[[RESULT]]
func.func @left_apart(%n: index) -> !buf {
  %dynamic = memref.alloc(%n) : memref<?xf32>
  %elsewhere = memref.alloc() : memref<20xf32, 1>
  %manual = memref.alloc() {bufferization.manual_deallocation} : !buf
  scf.forall (%i) in (%n) {
    %private = memref.alloc() : !buf
    func.call @use(%private) : (!buf) -> ()
  }
  %alone = memref.alloc() : !buf
  %result = memref.alloc() : !buf
  return %result : !buf
}
