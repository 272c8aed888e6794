// RUN: not %opt %s --allow-unregistered-dialect --split-input-file \
// RUN:   --pass-pipeline='builtin.module(deallocate{strategy=ownership effects=dev.once=runs-once})' \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=error:

!buf = memref<8xf32>

func.func @existing_free() {
  %a = memref.alloc() : !buf
  // CHECK: :[[@LINE+2]]:{{.*}} error: the 'ownership' strategy cannot handle a free that is already
  // CHECK: note: use 'strategy: liveness'
  memref.dealloc %a : !buf
  return
}

func.func @escape(%cell: memref<!buf>) {
  %a = memref.alloc() : !buf
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} would free a buffer that escapes here
  memref.store %a, %cell[] : memref<!buf>
  return
}

func.func @tiled() {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} cannot free a buffer whose layout is not strided
  %a = memref.alloc() : memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return
}

func.func @shifted(%c: i1, %at: index, %given: !buf) {
  %a = memref.alloc() : memref<64xi8>
  %v = memref.view %a[%at][] : memref<64xi8> to !buf
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} loses track of a buffer
  %r = arith.select %c, %v, %given : !buf
  return
}

func.func @branches(%case: i32, %given: !buf) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} cannot handle a branch with several successors
  cf.switch %case : i32, [default: ^loop, 0: ^done]
^loop:
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} cannot handle a loop made of branches
  cf.br ^loop
^done:
  return
}

func.func @affine_loop(%given: !buf) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} makes invalid IR of an 'affine.for'
  %r = affine.for %i = 0 to 4 iter_args(%a = %given) -> !buf {
    affine.yield %a : !buf
  }
  return
}

func.func @across_blocks(%given: !buf) -> !buf {
  %a = memref.alloc() : !buf
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} may free a buffer while a reference made here is in use
  %p = memref.extract_aligned_pointer_as_index %a : !buf -> index
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} crashes on a buffer from this op
  %r = scf.execute_region -> !buf {
    scf.yield %given : !buf
  }
  cf.br ^next
^next:
  return %r : !buf
}

func.func @manual_resize() {
  %m = memref.alloc() {bufferization.manual_deallocation} : !buf
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} cannot resize a buffer under manual deallocation
  %r = memref.realloc %m : !buf to memref<16xf32>
  return
}

func.func @foreign_region() {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} cannot follow buffers through the regions of this op
  %r = "dev.once"() ({
    %a = memref.alloc() : !buf
    "dev.yield"(%a) : (!buf) -> ()
  }) : () -> !buf
  return
}

func.func private @same(%given: !buf) -> !buf {
  return %given : !buf
}

func.func @aliasing(%given: !buf) {
  %last_use = memref.alloc() : !buf
  %fine = call @same(%last_use) : (!buf) -> !buf
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} would return a copy from this call
  %r = call @same(%given) : (!buf) -> !buf
  return
}

// -----

// What upstream itself refuses also points to the other strategy.
// CHECK: error: ops with unknown memory side effects are not supported
// CHECK: :[[@LINE+1]]:{{.*}} error: the 'ownership' strategy cannot handle this function
func.func @unknown_branch(%given: memref<8xf32>) {
  "dev.jump"()[^next] : () -> ()
^next:
  return
}
