// PASSES: affine-super-vectorize{virtual-vector-size=4}, affine-loop-fusion, affine-loop-invariant-code-motion
// PASSES: affine-loop-normalize, convert-affine-for-to-gpu{gpu-block-dims=1 gpu-thread-dims=0}
func.func @f(%x: f32, %a: memref<16xf32>, %b: memref<16xf32>) {
  affine.for %i = 4 to 16 {
    %twice = arith.addf %x, %x : f32
    affine.store %twice, %a[%i] : memref<16xf32>
  }
  affine.for %i = 4 to 16 {
    %v = affine.load %a[%i] : memref<16xf32>
    affine.store %v, %b[%i] : memref<16xf32>
  }
  return
}
// -----
// PASSES: affine-loop-unroll-jam{unroll-jam-factor=2}
func.func @f(%x: f32, %a: memref<4x4xf32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %a[%i, %j] : memref<4x4xf32>
    }
  }
  return
}
// -----
// PASSES: affine-scalrep
func.func @f(%x: f32, %a: memref<4xf32>) -> f32 {
  affine.store %x, %a[0] : memref<4xf32>
  %r = affine.load %a[0] : memref<4xf32>
  return %r : f32
}
// -----
// PASSES: affine-pipeline-data-transfer
func.func @f(%from: memref<256xf32>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %near = memref.alloc() : memref<32xf32, 1>
  %tag = memref.alloc() : memref<1xf32>
  affine.for %i = 0 to 8 {
    affine.dma_start %from[%i * 32], %near[%c0], %tag[%c0], %c32 : memref<256xf32>, memref<32xf32, 1>, memref<1xf32>
    affine.dma_wait %tag[%c0], %c32 : memref<1xf32>
    %v = affine.load %near[%i] : memref<32xf32, 1>
    affine.store %v, %near[0] : memref<32xf32, 1>
  }
  return
}
// -----
// PASSES: affine-simplify-min-max
func.func @f(%n: index) -> index {
  %next = affine.apply affine_map<()[n] -> (n + 1)>()[%n]
  %r = affine.min affine_map<()[a, b] -> (a, b)>()[%n, %next]
  return %r : index
}
// -----
// PASSES: affine-simplify-structures
func.func @f(%x: f32, %a: memref<8xf32>) {
  affine.for %i = 0 to 4 {
    affine.if affine_set<(i) : (i - 2 >= 0, i - 1 >= 0, -i >= 0)>(%i) {
      affine.store %x, %a[%i] : memref<8xf32>
    }
  }
  return
}
// -----
// PASSES: affine-raise-from-memref
func.func @f(%x: f32, %a: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    memref.store %x, %a[%i] : memref<4xf32>
  }
  return
}
// -----
// PASSES: affine-fold-memref-alias-ops
func.func @f(%a: memref<8xf32>) -> f32 {
  %part = memref.subview %a[2] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 2>>
  %r = affine.load %part[1] : memref<4xf32, strided<[1], offset: 2>>
  return %r : f32
}
// -----
// PASSES: scf-for-loop-range-folding, scf-for-loop-specialization, scf-for-loop-peeling
func.func @f(%x: f32, %a: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = affine.min affine_map<(n) -> (8, n)>(%n)
  scf.for %i = %c0 to %end step %c2 {
    %j = arith.addi %i, %n : index
    memref.store %x, %a[%j] : memref<?xf32>
  }
  return
}
// -----
// PASSES: scf-parallel-loop-fusion, scf-parallel-loop-specialization, async-parallel-for
func.func @f(%x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<8xf32>
  %b = memref.alloc() : memref<8xf32>
  %end = affine.min affine_map<(n) -> (8, n)>(%n)
  scf.parallel (%i) = (%c0) to (%end) step (%c1) {
    memref.store %x, %a[%i] : memref<8xf32>
  }
  scf.parallel (%i) = (%c0) to (%end) step (%c1) {
    memref.store %x, %b[%i] : memref<8xf32>
  }
  return
}
// -----
// PASSES: control-flow-sink
func.func @f(%c: i1, %x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  %r = scf.if %c -> i32 {
    scf.yield %square : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
// -----
// PASSES: test-scf-parallel-loop-collapsing{collapsed-indices-0=0,1}
func.func @f(%m: memref<?x?xindex>, %low: index, %high: index, %step: index) {
  scf.parallel (%i, %j) = (%low, %low) to (%high, %high) step (%step, %step) {
    memref.store %i, %m[%i, %j] : memref<?x?xindex>
  }
  return
}
// -----
// PASSES: lower-vector-to-from-elements-to-shuffle-tree
func.func @f(%v: vector<2xf32>) -> vector<4xf32> {
  %x:2 = vector.to_elements %v : vector<2xf32>
  %r = vector.from_elements %x#1, %x#0, %x#0, %x#1 : vector<4xf32>
  return %r : vector<4xf32>
}
