// PASSES: gpu-launch-sink-index-computations, gpu-decompose-memrefs, gpu-eliminate-barriers
func.func @f(%a: memref<?x?xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.barrier
    memref.store %x, %a[%tx, %c1] : memref<?x?xf32>
    gpu.terminator
  }
  return
}
// -----
// PASSES: convert-nvvm-to-llvm
func.func @f(%barrier: !llvm.ptr<3>, %count: i32, %wanted: i1) {
  nvvm.mbarrier.init %barrier, %count, predicate = %wanted : !llvm.ptr<3>, i32, i1
  return
}
// -----
// PASSES: gpu-module-to-binary
module attributes {gpu.container_module} {
  gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
    spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
    }
  }
}
