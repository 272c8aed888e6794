// RUN: %opt %s --pass-pipeline='builtin.module(cpu-share-kernels)' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(cpu-share-kernels)' | pipeline-run llvm - --emit llvm-ir | FileCheck %s --check-prefix=KEPT

// LLVM's inliner leaves the shared function alone.
// KEPT-COUNT-2: call {{.*}}@kernel_
// KEPT: define internal {{.*}}@kernel_

// CHECK-LABEL: func @layers(
// CHECK-SAME: %[[A:[^:]*]]: memref<8x8xf32>, %[[B:[^:]*]]: memref<8x8xf32>, %[[C:[^:]*]]: memref<8x8xf32>
func.func @layers(%a: memref<8x8xf32>, %b: memref<8x8xf32>, %c: memref<8x8xf32>, %x: memref<9xf32>, %n: index) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  // A fill goes along with its product.
  // CHECK: call @[[PRODUCT:.*]](%[[C]], %[[A]], %[[B]])
  // CHECK-NEXT: call @[[PRODUCT]](%[[A]], %[[B]], %[[C]])
  linalg.fill ins(%zero : f32) outs(%c : memref<8x8xf32>)
  linalg.matmul ins(%a, %b : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  linalg.fill ins(%zero : f32) outs(%a : memref<8x8xf32>)
  linalg.matmul ins(%b, %c : memref<8x8xf32>, memref<8x8xf32>) outs(%a : memref<8x8xf32>)
  // Another constant, and another pattern of equal operands.
  // CHECK-NEXT: linalg.fill
  // CHECK-NEXT: linalg.matmul
  // CHECK-NEXT: linalg.add
  // CHECK-NEXT: linalg.add
  linalg.fill ins(%one : f32) outs(%c : memref<8x8xf32>)
  linalg.matmul ins(%a, %b : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  linalg.add ins(%a, %b : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  linalg.add ins(%a, %a : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  // A function could not tell that these overlap.
  // CHECK-COUNT-2: linalg.negf
  %head = memref.subview %x[0] [8] [1] : memref<9xf32> to memref<8xf32, strided<[1]>>
  %tail = memref.subview %x[1] [8] [1] : memref<9xf32> to memref<8xf32, strided<[1], offset: 1>>
  linalg.negf ins(%head : memref<8xf32, strided<[1]>>) outs(%tail : memref<8xf32, strided<[1], offset: 1>>)
  linalg.negf ins(%head : memref<8xf32, strided<[1]>>) outs(%tail : memref<8xf32, strided<[1], offset: 1>>)
  // These are too short to call on each trip.
  // CHECK-COUNT-2: linalg.exp
  scf.for %i = %n to %n step %n {
    linalg.exp ins(%a : memref<8x8xf32>) outs(%b : memref<8x8xf32>)
    linalg.exp ins(%b : memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  }
  return
}
// CHECK: func private @[[PRODUCT]](
// CHECK: linalg.fill
// CHECK-NEXT: linalg.matmul
// CHECK-NOT: func private
