// RUN: %opt %s --pass-pipeline='builtin.module(deallocate)' --verify-diagnostics \
// RUN:   --allow-unregistered-dialect | FileCheck %s --implicit-check-not=memref.dealloc

!buf = memref<8xf32>
func.func private @use(!buf)
func.func private @tick()

func.func private @keep(%item: !buf, %cell: memref<!buf>) {
  memref.store %item, %cell[] : memref<!buf>
  return
}

func.func @stored_by_a_callee(%cell: memref<!buf>) {
  // expected-warning @+1 {{this buffer may leak: it escapes, so it cannot be freed safely}}
  %a = memref.alloc() : !buf
  // expected-note @+1 {{'func.call' may keep it; free the buffer yourself}}
  call @keep(%a, %cell) : (!buf, memref<!buf>) -> ()
  return
}

// CHECK-LABEL: @stored_on_one_path
//       CHECK: } else {
//  CHECK-NEXT:   memref.dealloc
func.func @stored_on_one_path(%c: i1, %cell: memref<!buf>) {
  // expected-warning @+1 {{this buffer may leak}}
  %a = memref.alloc() : !buf
  scf.if %c {
    // expected-note @+1 {{'memref.store' may keep it}}
    memref.store %a, %cell[] : memref<!buf>
  }
  return
}

// CHECK-LABEL: @only_borrowed
//       CHECK: call @tick
//  CHECK-NEXT: memref.dealloc
func.func @only_borrowed(%cell: memref<!buf>) {
  %a = memref.alloc() : !buf
  memref.store %a, %cell[] {pipeline_run.borrowed} : memref<!buf>
  call @tick() : () -> ()
  return
}

// CHECK-LABEL: @address
func.func private @address(%given: !buf) -> index {
  %p = memref.extract_aligned_pointer_as_index %given : !buf -> index
  return %p : index
}

// CHECK-LABEL: @address_lives_to_the_end_of_the_scope
//       CHECK: ^bb1:
//  CHECK-NEXT:   call @tick
//  CHECK-NEXT:   memref.dealloc
//       CHECK: ^bb2:
//  CHECK-NEXT:   memref.dealloc
func.func @address_lives_to_the_end_of_the_scope(%c: i1) {
  %a = memref.alloc() : !buf
  %p = call @address(%a) : (!buf) -> index
  cf.cond_br %c, ^more, ^done
^more:
  call @tick() : () -> ()
  return
^done:
  return
}

func.func @address_leaves_its_scope() {
  %p = scf.execute_region -> index {
    // expected-warning @+1 {{this buffer may leak}}
    %a = memref.alloc() : !buf
    %p = memref.extract_aligned_pointer_as_index %a : !buf -> index
    // expected-note @+1 {{'scf.yield' passes a reference to it out of its scope}}
    scf.yield %p : index
  }
  return
}

func.func @address_reaches_the_next_trip(%n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%previous = %n) -> index {
    // expected-warning @+1 {{this buffer may leak}}
    %a = memref.alloc() : !buf
    %p = memref.extract_aligned_pointer_as_index %a : !buf -> index
    // expected-note @+1 {{passes a reference to it out of its scope}}
    scf.yield %p : index
  }
  return
}

func.func @address_is_stored(%cell: memref<index>) {
  // expected-warning @+1 {{this buffer may leak}}
  %a = memref.alloc() : !buf
  %p = memref.extract_aligned_pointer_as_index %a : !buf -> index
  // expected-note @+1 {{'memref.store' stores its address}}
  memref.store %p, %cell[] : memref<index>
  return
}

// CHECK-LABEL: @address_is_stored_in_scope
//       CHECK: memref.dealloc %{{.*}} : memref<index>
//  CHECK-NEXT: call @tick
//  CHECK-NEXT: memref.dealloc %{{.*}} : memref<8xf32>
func.func @address_is_stored_in_scope() {
  %a = memref.alloc() : !buf
  %cell = memref.alloc() : memref<index>
  %p = memref.extract_aligned_pointer_as_index %a : !buf -> index
  memref.store %p, %cell[] : memref<index>
  memref.dealloc %cell : memref<index>
  call @tick() : () -> ()
  return
}

func.func @address_is_loaded_and_returned() -> index {
  // expected-warning @+1 {{this buffer may leak}}
  %a = memref.alloc() : !buf
  %cell = memref.alloca() : memref<index>
  // expected-note @+1 {{makes a reference to it that is returned}}
  %p = memref.extract_aligned_pointer_as_index %a : !buf -> index
  memref.store %p, %cell[] : memref<index>
  %q = memref.load %cell[] : memref<index>
  return %q : index
}

func.func @tensor_is_returned() -> tensor<8xf32> {
  // expected-warning @+1 {{this buffer may leak}}
  %a = memref.alloc() : !buf
  // expected-note @+1 {{makes a reference to it that is returned}}
  %t = bufferization.to_tensor %a : !buf to tensor<8xf32>
  return %t : tensor<8xf32>
}

// CHECK-LABEL: @freed_in_a_parallel_loop
//       CHECK: scf.forall
//  CHECK-NEXT:   memref.dealloc
func.func @freed_in_a_parallel_loop(%n: index) {
  // expected-warning @+1 {{this buffer may leak}}
  %a = memref.alloc() : !buf
  // expected-note @+1 {{'scf.forall' has no way to pass on whether it is still to be freed}}
  scf.forall (%i) in (%n) {
    memref.dealloc %a : !buf
  }
  return
}

// CHECK-LABEL: @asynchronous
//       CHECK: async.await
//  CHECK-NEXT: memref.dealloc
func.func @asynchronous() -> !async.token {
  %awaited = memref.alloc() : !buf
  // expected-warning @+1 {{this buffer may leak}}
  %running = memref.alloc() : !buf
  // expected-note @+1 {{'async.execute' may keep it}}
  %unfinished = async.execute {
    func.call @use(%running) : (!buf) -> ()
    async.yield
  }
  %token = async.execute {
    func.call @use(%awaited) : (!buf) -> ()
    async.yield
  }
  async.await %token : !async.token
  return %unfinished : !async.token
}
