// hazard: copy-misses-plain-access
// pass: affine-data-copy-generate{generate-dma=false fast-mem-space=0}
// args: [1, 2, 3] ; 6.5
// harmless: memref.store %v, %cells[%c1] => affine.store %v, %cells[%c1]
func.func @main(%cells: memref<3xf32>, %v: f32) -> f32 {
  %c1 = arith.constant 1 : index
  affine.for %t = 0 to 2 {
    affine.store %v, %cells[1] : memref<3xf32>
    memref.store %v, %cells[%c1] : memref<3xf32>
  }
  %r = affine.load %cells[1] : memref<3xf32>
  return %r : f32
}
// -----
// hazard: fusion-misses-alias
// pass: affine-loop-fusion
// args:
// harmless: affine.load %reader => affine.load %writer
memref.global "private" @stock : memref<3xi64> = dense<[5, 6, 7]>
func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %writer = memref.get_global @stock : memref<3xi64>
  %reader = memref.get_global @stock : memref<3xi64>
  affine.for %i = 0 to 3 {
    %v = affine.load %writer[%i] : memref<3xi64>
    %w = arith.addi %v, %v : i64
    affine.store %w, %writer[%i] : memref<3xi64>
  }
  %total = affine.for %i = 0 to 3 iter_args(%sum = %zero) -> i64 {
    %v = affine.load %reader[%i] : memref<3xi64>
    %more = arith.addi %sum, %v : i64
    affine.yield %more : i64
  }
  affine.for %i = 0 to 3 {
    %v = affine.load %writer[%i] : memref<3xi64>
    %w = arith.subi %v, %one : i64
    affine.store %w, %writer[%i] : memref<3xi64>
  }
  return %total : i64
}
// -----
// hazard: fusion-overtakes-read
// pass: affine-loop-fusion
// args: [7, 10, 15, 22]
// harmless: %levels[0] => %levels[%i]
func.func @main(%levels: memref<4xi32>) -> i32 {
  %relative = memref.alloc() : memref<4xi32>
  affine.for %i = 0 to 4 {
    %datum = affine.load %levels[0] : memref<4xi32>
    %level = affine.load %levels[%i] : memref<4xi32>
    %above = arith.subi %level, %datum : i32
    affine.store %above, %relative[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %above = affine.load %relative[%i] : memref<4xi32>
    affine.store %above, %levels[%i] : memref<4xi32>
  }
  %r = affine.load %levels[3] : memref<4xi32>
  return %r : i32
}
// -----
// hazard: hoisting-breaks-region
// pass: affine-loop-invariant-code-motion
// args: [2, 3, 4] ; true
// harmless: scf.yield %v => scf.yield %zero
func.func @main(%data: memref<3xi32>, %enabled: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 3 iter_args(%sum = %zero) -> i32 {
    %v = affine.load %data[%i] : memref<3xi32>
    %term = scf.if %enabled -> i32 {
      scf.yield %v : i32
    } else {
      scf.yield %zero : i32
    }
    %more = arith.addi %sum, %term : i32
    affine.yield %more : i32
  }
  return %total : i32
}
// -----
// hazard: hoisting-stores-early
// pass: affine-loop-invariant-code-motion
// args: [0.25, 0.5] ; 0
// harmless: 0 to %trips => 0 to 3
func.func @main(%flags: memref<2xf32>, %trips: index) -> f32 {
  %raised = arith.constant 8.0 : f32
  affine.for %t = 0 to %trips {
    affine.store %raised, %flags[0] : memref<2xf32>
  }
  %r = affine.load %flags[0] : memref<2xf32>
  return %r : f32
}
// -----
// hazard: tiling-reverses-dependence
// pass: affine-loop-tile{tile-size=3}
// args: [[0, 1, 2, 3, 4, 5], [10, 11, 12, 13, 14, 15], [20, 21, 22, 23, 24, 25], [30, 31, 32, 33, 34, 35]]
// harmless: %c + 1] => %c]
func.func @main(%board: memref<4x6xi32>) -> i32 {
  %toll = arith.constant 100 : i32
  affine.for %r = 1 to 4 {
    affine.for %c = 0 to 5 {
      %from = affine.load %board[%r - 1, %c + 1] : memref<4x6xi32>
      %cost = arith.addi %from, %toll : i32
      affine.store %cost, %board[%r, %c] : memref<4x6xi32>
    }
  }
  %v = affine.load %board[3, 2] : memref<4x6xi32>
  return %v : i32
}
// -----
// hazard: coalescing-runs-empty-loops
// pass: affine-loop-coalescing
// args: 0 ; 4 ; 1
// harmless: %j = %from to %to => %j = %c1 to %c1
func.func @main(%cell: memref<i32>, %from: index, %to: index) -> i32 {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  scf.for %i = %from to %to step %c1 {
    scf.for %j = %from to %to step %c1 {
      %old = memref.load %cell[] : memref<i32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %cell[] : memref<i32>
    }
  }
  %r = memref.load %cell[] : memref<i32>
  return %r : i32
}
// -----
// hazard: hoisting-divides-by-zero
// pass: loop-invariant-code-motion
// args: 13 ; 0
// harmless: remui %items, %bins => remui %acc, %bins
func.func @main(%items: i32, %bins: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %total = scf.for %b = %c0 to %bins step %c1 iter_args(%acc = %items) -> i32 : i32 {
    %spare = arith.remui %items, %bins : i32
    %mixed = arith.muli %acc, %spare : i32
    %more = arith.addi %mixed, %b : i32
    scf.yield %more : i32
  }
  return %total : i32
}
// -----
// hazard: ceil-loses-sign
// pass: math-expand-ops
// args: -0.6
// harmless: math.ceil => math.floor
func.func @main(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %up = math.ceil %x : f32
  %sign = math.copysign %one, %up : f32
  return %sign : f32
}
// -----
// hazard: tiling-skips-negative-indices
// pass: scf-parallel-loop-tiling{parallel-loop-tile-sizes=3 no-min-max-bounds=true}
// args: dense<99> : tensor<5xindex>
// harmless: constant -2 => constant 0
func.func @main(%taps: memref<5xindex>) -> (index, index, index) {
  %low = arith.constant -2 : index
  %high = arith.constant 3 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%lag) = (%low) to (%high) step (%c1) {
    %slot = arith.subi %lag, %low : index
    memref.store %lag, %taps[%slot] : memref<5xindex>
    scf.reduce
  }
  %a = memref.load %taps[%c0] : memref<5xindex>
  %b = memref.load %taps[%c1] : memref<5xindex>
  %c = memref.load %taps[%c4] : memref<5xindex>
  return %a, %b, %c : index, index, index
}
// -----
// hazard: range-folding-negative-factor
// pass: scf-for-loop-range-folding
// args: 5 ; -3
// harmless: muli %i, %factor => muli %i, %c1
func.func @main(%end: index, %factor: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c1 to %end step %c1 iter_args(%sum = %c0) -> index {
    %scaled = arith.muli %i, %factor : index
    %more = arith.addi %sum, %scaled : index
    scf.yield %more : index
  }
  return %total : index
}
// -----
// hazard: copy-clobbers-gaps
// pass: affine-data-copy-generate{generate-dma=false fast-mem-space=0}
// args: [1.5, 2.5, 3.5, 4.5, 5.5, 6.5] ; 9
// harmless: %i * 2 => %i
func.func @main(%cells: memref<6xf32>, %v: f32) -> f32 {
  affine.for %i = 0 to 3 {
    affine.store %v, %cells[%i * 2] : memref<6xf32>
  }
  %c1 = arith.constant 1 : index
  %r = memref.load %cells[%c1] : memref<6xf32>
  return %r : f32
}
// -----
// hazard: coalescing-merges-iter-args
// pass: affine-loop-coalescing
// args: 1
// harmless: addi %inner, %outer => addi %inner, %seed
func.func @main(%seed: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%outer = %seed) -> i64 {
    %row = scf.for %j = %c0 to %c3 step %c1 iter_args(%inner = %outer) -> i64 {
      %sum = arith.addi %inner, %outer : i64
      scf.yield %sum : i64
    }
    scf.yield %row : i64
  }
  return %r : i64
}
// -----
// hazard: fusion-reorders-padding
// pass: one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-affine-loops, affine-loop-fusion
// args: [3, 4] ; 0
func.func @main(%t: tensor<2xf32>, %border: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %padded = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %border : f32
  } : tensor<2xf32> to tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %squares = linalg.square ins(%padded : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.extract %squares[%c1] : tensor<4xf32>
  return %r : f32
}
