// RUN: %opt --pass-pipeline='builtin.module(prepare-exports)' %s | FileCheck %s

// CHECK-LABEL: func.func @public(
// CHECK-SAME: tensor<2xf32> {bufferization.writable = false},
// CHECK-SAME: tensor<2xf32> {bufferization.writable = true},
// CHECK-SAME: memref<2xf32>) attributes {llvm.emit_c_interface}
func.func @public(%a: tensor<2xf32>, %b: tensor<2xf32> {bufferization.writable = true},
                  %c: memref<2xf32>) {
  return
}

// CHECK: func.func private @private(%arg0: tensor<2xf32>) {
func.func private @private(%a: tensor<2xf32>) {
  return
}

// CHECK: func.func private @external(tensor<2xf32>){{$}}
func.func private @external(tensor<2xf32>)
