// RUN: %opt %s | %opt | FileCheck %s
// RUN: %opt %s --mlir-print-op-generic | %opt | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt | FileCheck %s

func.func private @f(f64) -> f64
func.func private @weigh(memref<f64>, f64) -> f64
func.func private @scale(tensor<3xf32>, f32) -> tensor<3xf32>

// CHECK-LABEL: @spellings
// CHECK-COUNT-3: enzyme.fwddiff @f(%arg0, %arg0) {activity = [#enzyme<activity enzyme_dup>], ret_activity = [#enzyme<activity enzyme_dupnoneed>]} : (f64, f64) -> f64
func.func @spellings(%x: f64) {
  %0 = enzyme.fwddiff @f(%x, %x) {activity = [#enzyme<activity enzyme_dup>], ret_activity = [#enzyme<activity enzyme_dupnoneed>]} : (f64, f64) -> f64
  %1 = enzyme.fwddiff @f(%x, %x) <{activity = [#enzyme.activity<enzyme_dup>], ret_activity = [#enzyme<activity enzyme_dupnoneed>], width = 1}> : (f64, f64) -> (f64)
  %2 = enzyme.fwddiff @f(%x, %x) <activity = [#enzyme.activity<enzyme_dup>], ret_activity = [#enzyme.activity<enzyme_dupnoneed>], strong_zero = false> : (f64, f64) -> f64
  return
}

// CHECK-LABEL: @reverse
// CHECK: enzyme.autodiff @weigh({{.*}} : (memref<f64>, memref<f64>, f64, f64) -> (f64, f64)
// CHECK: enzyme.autodiff @f({{.*}} note = "kept", {{.*}} strong_zero = true, width = 2 : i64} : (f64, tensor<2xf64>) -> tensor<2xf64>
func.func @reverse(%buffer: memref<f64>, %shadow: memref<f64>, %x: f64, %seeds: tensor<2xf64>) {
  %y, %dx = enzyme.autodiff @weigh(%buffer, %shadow, %x, %x)
      {activity = [#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_active>],
       ret_activity = [#enzyme<activity enzyme_active>]} : (memref<f64>, memref<f64>, f64, f64) -> (f64, f64)
  %both = enzyme.autodiff @f(%x, %seeds)
      <activity = [#enzyme.activity<enzyme_active>], ret_activity = [#enzyme.activity<enzyme_activenoneed>],
       width = 2, strong_zero = true> {note = "kept"} : (f64, tensor<2xf64>) -> tensor<2xf64>
  return
}

// CHECK-LABEL: @batch
// CHECK-COUNT-3: enzyme.batch @scale(%arg0, %arg1) {batch_shape = array<i64: 4, 2>} : (tensor<4x2x3xf32>, f32) -> tensor<4x2x3xf32>
// CHECK: enzyme.batch @f(%arg2) {{.*}} : (tensor<?xf64>) -> tensor<?xf64>
func.func @batch(%x: tensor<4x2x3xf32>, %shared: f32, %any: tensor<?xf64>) {
  %0 = enzyme.batch @scale(%x, %shared) {batch_shape = array<i64: 4, 2>} : (tensor<4x2x3xf32>, f32) -> tensor<4x2x3xf32>
  %1 = enzyme.batch @scale(%x, %shared) <{batch_shape = array<i64: 4, 2>}> : (tensor<4x2x3xf32>, f32) -> tensor<4x2x3xf32>
  %2 = enzyme.batch @scale(%x, %shared) <batch_shape = [4, 2]> : (tensor<4x2x3xf32>, f32) -> tensor<4x2x3xf32>
  %3 = enzyme.batch @f(%any) <batch_shape = [?]> : (tensor<?xf64>) -> tensor<?xf64>
  return
}

// CHECK-LABEL: @others
// CHECK: enzyme.ignore_derivatives %arg0 : f64 -> f64
// CHECK: "enzyme.init"() : () -> !enzyme.Cache<f64>
func.func @others(%x: f64) {
  %0 = enzyme.ignore_derivatives %x : f64 -> f64
  %1 = "enzyme.init"() : () -> !enzyme.Cache<f64>
  return
}
