// PASSES: optimize-allocation-liveness
func.func @f(%x: f32, %out: memref<f32>) {
  %a = memref.alloc() : memref<f32>
  memref.store %x, %a[] : memref<f32>
  memref.store %x, %out[] : memref<f32>
  memref.dealloc %a : memref<f32>
  return
}
// -----
// PASSES: buffer-loop-hoisting, promote-buffers-to-stack
func.func @f(%x: f32, %n: index, %step: index) {
  scf.for %i = %step to %n step %step {
    %b = memref.alloc() : memref<f32>
    memref.store %x, %b[] : memref<f32>
  }
  return
}
// -----
// PASSES: buffer-hoisting
func.func @f(%c: i1, %given: memref<f32>) -> f32 {
  cf.cond_br %c, ^fresh, ^exit(%given : memref<f32>)
^fresh:
  %a = memref.alloc() : memref<f32>
  cf.br ^exit(%a : memref<f32>)
^exit(%either: memref<f32>):
  %r = memref.load %either[] : memref<f32>
  return %r : f32
}
// -----
// PASSES: buffer-results-to-out-params
func.func private @f() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  return %a : memref<4xf32>
}
// -----
// PASSES: drop-equivalent-buffer-results
func.func private @f(%a: memref<4xf32>) -> memref<4xf32> {
  return %a : memref<4xf32>
}
// -----
// PASSES: expand-realloc
func.func @f(%a: memref<4xf32>) -> memref<8xf32> {
  %r = memref.realloc %a : memref<4xf32> to memref<8xf32>
  return %r : memref<8xf32>
}
// -----
// PASSES: inline-alloca-scopes
func.func @f(%x: f32) {
  memref.alloca_scope {
    %a = memref.alloca() : memref<f32>
    memref.store %x, %a[] : memref<f32>
  }
  return
}
// -----
// PASSES: memref-expand
func.func @f(%a: memref<6xf32>, %shape: memref<2xindex>) -> memref<?x?xf32> {
  %r = memref.reshape %a(%shape) : (memref<6xf32>, memref<2xindex>) -> memref<?x?xf32>
  return %r : memref<?x?xf32>
}
// -----
// PASSES: normalize-memrefs
#tiled = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @f(%i: index) -> f32 {
  %a = memref.alloc() : memref<16xf32, #tiled>
  %x = affine.load %a[symbol(%i)] : memref<16xf32, #tiled>
  return %x : f32
}
// -----
// PASSES: memref-emulate-wide-int, arith-emulate-wide-int
func.func @f(%x: i32) -> i32 {
  %wide = arith.extui %x : i32 to i64
  %sum = arith.addi %wide, %wide : i64
  %r = arith.trunci %sum : i64 to i32
  return %r : i32
}
// -----
// PASSES: sroa
func.func @f(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %a = memref.alloca() : memref<2xf32>
  memref.store %x, %a[%c0] : memref<2xf32>
  %r = memref.load %a[%c0] : memref<2xf32>
  return %r : f32
}
// -----
// PASSES: mem2reg
func.func @f(%x: f32) -> f32 {
  %a = memref.alloca() : memref<f32>
  memref.store %x, %a[] : memref<f32>
  %r = memref.load %a[] : memref<f32>
  return %r : f32
}
// -----
// PASSES: bubble-down-memory-space-casts
func.func @f(%m: memref<4xf32, 1>, %i: index) -> f32 {
  %plain = memref.memory_space_cast %m : memref<4xf32, 1> to memref<4xf32>
  %x = memref.load %plain[%i] : memref<4xf32>
  return %x : f32
}
