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
// -----
// IN TURN: gpu-kernel-outlining, convert-gpu-to-llvm-spv
func.func @f(%m: memref<4xindex>, %n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    memref.store %tx, %m[%tx] : memref<4xindex>
    gpu.terminator
  }
  return
}
// -----
// PASSES: gpu-lower-to-nvvm-pipeline, gpu-lower-to-xevm-pipeline
func.func @f(%x: i32) -> i32 {
  return %x : i32
}
// -----
// PASSES: convert-vector-to-gpu
func.func @f(%m: memref<16x16xf16>, %i: index, %pad: f16) {
  %a = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<16x16xf16>, vector<16x16xf16>
  %b = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<16x16xf16>, vector<16x16xf16>
  %c = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<16x16xf16>, vector<16x16xf16>
  %r = vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}
      %a, %b, %c : vector<16x16xf16>, vector<16x16xf16> into vector<16x16xf16>
  vector.transfer_write %r, %m[%i, %i] {in_bounds = [true, true]} : vector<16x16xf16>, memref<16x16xf16>
  return
}
// -----
// PASSES: convert-nvgpu-to-nvvm, nvgpu-optimize-shared-memory
func.func @f(%global: memref<64x64xf16>, %i: index) -> vector<4x2xf16> {
  %shared = memref.alloc() : memref<64x32xf16, 3>
  %copy = nvgpu.device_async_copy %global[%i, %i], %shared[%i, %i], 8 : memref<64x64xf16> to memref<64x32xf16, 3>
  %r = nvgpu.ldmatrix %shared[%i, %i] {numTiles = 4 : i32, transpose = false} : memref<64x32xf16, 3> -> vector<4x2xf16>
  return %r : vector<4x2xf16>
}
// -----
// PASSES: llvm-optimize-for-nvvm-target, llvm-use-default-visibility{visibility=hidden}
llvm.func @f(%a: f16, %b: f16) -> f16 {
  %q = llvm.fdiv %a, %b : f16
  llvm.return %q : f16
}
// -----
// PASSES: llvm-target-to-data-layout, llvm-target-to-target-features
module attributes {llvm.target = #llvm.target<triple = "x86_64-unknown-linux", chip = "skylake">} {
}
// -----
// PASSES: convert-amdgpu-to-rocdl{chipset=gfx942}, amdgpu-emulate-atomics{chipset=gfx942}
// PASSES: convert-arith-to-amdgpu{chipset=gfx942}
func.func @f(%m: memref<8xf32>, %i: i32, %x: f32, %small: f8E4M3FNUZ) -> f32 {
  amdgpu.raw_buffer_atomic_fmax %x -> %m[%i] : f32 -> memref<8xf32>, i32
  %r = arith.extf %small : f8E4M3FNUZ to f32
  return %r : f32
}
// -----
// PASSES: amdgpu-maskedload-to-load, amdgpu-resolve-strided-metadata, amdgpu-fold-memrefs-ops
!fat = memref<8xf32, #amdgpu.address_space<fat_raw_buffer>>
func.func @f(%m: memref<8xf32>, %lds: memref<8xf32, 3>, %i: index, %mask: vector<4xi1>, %rest: vector<4xf32>) -> (vector<4xf32>, index) {
  %fat = amdgpu.fat_raw_buffer_cast %m : memref<8xf32> to !fat
  %r = vector.maskedload %fat[%i], %mask, %rest : !fat, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %fat
      : !fat -> memref<f32, #amdgpu.address_space<fat_raw_buffer>>, index, index, index
  %half = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  amdgpu.gather_to_lds %half[%i], %lds[%i] : f32, memref<4xf32, strided<[1]>>, memref<8xf32, 3>
  return %r, %size : vector<4xf32>, index
}
// -----
// PASSES: convert-math-to-rocdl, convert-math-to-xevm, convert-complex-to-rocdl-library-calls
module @kernels {
  func.func @f(%x: f64, %z: complex<f32>) -> (f64, f32) {
    %e = math.exp %x fastmath<fast> : f64
    %a = complex.abs %z : complex<f32>
    return %e, %a : f64, f32
  }
}
// -----
// IN TURN: convert-vector-to-xegpu, xegpu-propagate-layout, xegpu-subgroup-distribute
// IN TURN: convert-xegpu-to-xevm, convert-xevm-to-llvm
gpu.module @kernels [#xevm.target<chip = "pvc">] {
  gpu.func @copy(%a: memref<8x16xf32>, %b: memref<8x16xf32>) {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0.0 : f32
    %v = vector.transfer_read %a[%c0, %c0], %zero {in_bounds = [true, true]} : memref<8x16xf32>, vector<8x16xf32>
    vector.transfer_write %v, %b[%c0, %c0] {in_bounds = [true, true]} : vector<8x16xf32>, memref<8x16xf32>
    gpu.return
  }
}
// -----
// IN TURN: xegpu-wg-to-sg-distribute, xegpu-blocking
!tile = !xegpu.tensor_desc<32x32xf32, #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 16], inst_data = [8, 16]>>
gpu.module @kernels {
  gpu.func @fetch(%a: memref<32x32xf32>) {
    %tile = xegpu.create_nd_tdesc %a : memref<32x32xf32> -> !tile
    xegpu.prefetch_nd %tile[0, 0] {layout = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 16], inst_data = [8, 16]>} : !tile
    gpu.return
  }
}
// -----
// PASSES: xegpu-fold-alias-ops, xegpu-vector-linearize
func.func @f(%a: memref<32x32xf32>) -> vector<8x16xf32> {
  %corner = memref.subview %a[8, 8] [16, 16] [1, 1] : memref<32x32xf32> to memref<16x16xf32, strided<[32, 1], offset: 264>>
  %tile = xegpu.create_nd_tdesc %corner[0, 0] : memref<16x16xf32, strided<[32, 1], offset: 264>> -> !xegpu.tensor_desc<8x16xf32>
  %v = xegpu.load_nd %tile : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
  %twice = arith.addf %v, %v : vector<8x16xf32>
  return %twice : vector<8x16xf32>
}
// -----
// PASSES: xegpu-optimize-block-loads
#transposed = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 2]>
gpu.module @kernels [#xevm.target<chip = "pvc">] {
  gpu.func @load(%a: memref<64x64xf16>) -> vector<16x16xf16> {
    %c0 = arith.constant 0 : index
    %tile = xegpu.create_nd_tdesc %a : memref<64x64xf16> -> !xegpu.tensor_desc<16x16xf16, #transposed>
    %v = xegpu.load_nd %tile[%c0, %c0] {layout = #transposed} : !xegpu.tensor_desc<16x16xf16, #transposed> -> vector<16x16xf16>
    gpu.return %v : vector<16x16xf16>
  }
}
