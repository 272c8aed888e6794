// RUN: %opt %s --mlir-disable-threading --remarks-filter='cpu-.*' -o /dev/null \
// RUN:   --pass-pipeline='builtin.module(cpu-tile-contractions)' 2>&1 | FileCheck %s --check-prefix=TILE
// RUN: %opt %s --mlir-disable-threading --remarks-filter='cpu-.*' -o /dev/null \
// RUN:   --pass-pipeline='builtin.module(func.func(cpu-vectorize{features=+avx2}))' 2>&1 | FileCheck %s --check-prefix=VECTOR
// RUN: %opt %s --pass-pipeline='builtin.module(cpu-tile-contractions)' | FileCheck %s --check-prefix=KERNEL

// One kernel serves both products, and the first needs no fill.
// KERNEL-LABEL: func @products(
// KERNEL-NOT: linalg.fill
// KERNEL-COUNT-2: call @contract_f32(
// KERNEL: func private @contract_f32(
// KERNEL-NOT: func private
func.func @products(%a: memref<?x64xf32>, %b: memref<64x?xf32>, %c: memref<?x?xf32>, %small: memref<8x8xf32>,
                    %square: memref<8x8xf32>, %v: memref<64xf32>, %w: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  // VECTOR: lowered linalg.fill to loops on vectors of 16
  linalg.fill ins(%zero : f32) outs(%c : memref<?x?xf32>)
  // TILE-COUNT-2: lowered linalg.matmul to a tiled kernel
  linalg.matmul ins(%a, %b : memref<?x64xf32>, memref<64x?xf32>) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %b : memref<?x64xf32>, memref<64x?xf32>) outs(%c : memref<?x?xf32>)
  // TILE: left linalg.matmul: it is too small to repay packing
  // VECTOR: lowered linalg.matmul to loops on vectors of 8
  linalg.matmul ins(%small, %small : memref<8x8xf32>, memref<8x8xf32>) outs(%square : memref<8x8xf32>)
  // TILE: left linalg.matvec: it is too narrow to fill a register tile
  linalg.matvec ins(%a, %v : memref<?x64xf32>, memref<64xf32>) outs(%w : memref<?xf32>)
  return
}

func.func @narrow(%x: memref<?x6xf32>, %w: memref<6x7xf32>, %y: memref<?x7xf32>) {
  // TILE: lowered linalg.matmul to an unrolled loop over its rows
  linalg.matmul ins(%x, %w : memref<?x6xf32>, memref<6x7xf32>) outs(%y : memref<?x7xf32>)
  return
}

func.func @short_rows(%y: memref<1000x9xf32>, %bias: memref<9xf32>) {
  // VECTOR: lowered linalg.generic to loops on vectors of 72
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]}
      ins(%bias : memref<9xf32>) outs(%y : memref<1000x9xf32>) {
  ^bb0(%b: f32, %out: f32):
    %sum = arith.addf %out, %b : f32
    %tanh = math.tanh %sum : f32
    linalg.yield %tanh : f32
  }
  return
}

#id = affine_map<(i) -> (i)>
func.func @declined(%x: memref<8xf32>, %y: memref<8xf32>, %cell: memref<f32>, %far: memref<8xf32, 1>,
                    %z: memref<8xcomplex<f32>>, %t: tensor<8xf32>) -> tensor<8xf32> {
  // VECTOR: left linalg.generic: its body has side effects
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%x : memref<8xf32>) {
  ^bb0(%out: f32):
    memref.store %out, %cell[] : memref<f32>
    linalg.yield %out : f32
  }
  // VECTOR: left linalg.generic: an indexing map is not linear
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, #id], iterator_types = ["parallel"]}
      ins(%x : memref<8xf32>) outs(%y : memref<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  // VECTOR: left linalg.negf: an output shares its buffer with another operand
  %head = memref.subview %x[0] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1]>>
  %tail = memref.subview %x[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>
  linalg.negf ins(%head : memref<7xf32, strided<[1]>>) outs(%tail : memref<7xf32, strided<[1], offset: 1>>)
  // VECTOR: left linalg.reduce: each trip depends on the one before
  linalg.reduce { arith.divf } ins(%x : memref<8xf32>) outs(%cell : memref<f32>) dimensions = [0]
  // VECTOR: left linalg.exp: it works on single elements
  linalg.exp ins(%cell : memref<f32>) outs(%cell : memref<f32>)
  // VECTOR: left linalg.copy: an operand is not a strided buffer in the default memory space
  linalg.copy ins(%x : memref<8xf32>) outs(%far : memref<8xf32, 1>)
  // VECTOR: left linalg.add: vectors can't hold its types
  linalg.add ins(%z, %z : memref<8xcomplex<f32>>, memref<8xcomplex<f32>>) outs(%z : memref<8xcomplex<f32>>)
  // VECTOR: left linalg.exp: it works on tensors
  %r = linalg.exp ins(%t : tensor<8xf32>) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
