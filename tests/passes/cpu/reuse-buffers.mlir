// RUN: %opt %s --pass-pipeline='builtin.module(func.func(cpu-reuse-buffers))' | FileCheck %s

func.func private @use(memref<?xf32>)

// CHECK-LABEL: func @temporaries(
// CHECK-NEXT: %[[A:.*]] = memref.alloc
// CHECK-NEXT: %[[B:.*]] = memref.alloc
// CHECK-NEXT: scf.for
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     call @use(%[[A]])
// CHECK-NEXT:     call @use(%[[B]])
// CHECK-NEXT:     call @use(%[[A]])
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc %[[B]] :
// CHECK-NEXT: memref.dealloc %[[A]] :
func.func @temporaries(%from: index, %n: index) {
  scf.for %i = %from to %n step %from {
    scf.for %j = %from to %n step %from {
      %a = memref.alloc(%n) : memref<?xf32>
      %b = memref.alloc(%n) : memref<?xf32>
      func.call @use(%a) : (memref<?xf32>) -> ()
      memref.dealloc %a : memref<?xf32>
      %c = memref.alloc(%n) : memref<?xf32>
      func.call @use(%b) : (memref<?xf32>) -> ()
      func.call @use(%c) : (memref<?xf32>) -> ()
      memref.dealloc %b : memref<?xf32>
      memref.dealloc %c : memref<?xf32>
    }
  }
  return
}

// One buffer grows, one is kept, and one belongs to a trip that may run beside others.
// CHECK-LABEL: func @stay(
// CHECK-NEXT: scf.for
// CHECK-COUNT-2: memref.alloc
// CHECK: scf.parallel
// CHECK-NEXT: memref.alloc
func.func @stay(%from: index, %n: index, %kept: memref<?xmemref<?xf32>>) {
  scf.for %i = %from to %n step %from {
    %grows = memref.alloc(%i) : memref<?xf32>
    %escapes = memref.alloc(%n) : memref<?xf32>
    memref.store %escapes, %kept[%i] : memref<?xmemref<?xf32>>
    memref.dealloc %grows : memref<?xf32>
  }
  scf.parallel (%i) = (%from) to (%n) step (%from) {
    %own = memref.alloc(%n) : memref<?xf32>
    memref.dealloc %own : memref<?xf32>
  }
  return
}
