// PASSES: convert-to-emitc
// IN TURN: convert-math-to-emitc, convert-arith-to-emitc, convert-scf-to-emitc, convert-memref-to-emitc
// IN TURN: convert-func-to-emitc, form-expressions
func.func @f(%x: f32, %i: index, %c: i1) -> f32 {
  %m = memref.alloca() : memref<4xf32>
  %e = math.exp %x : f32
  %p = arith.mulf %e, %x : f32
  scf.if %c {
    memref.store %p, %m[%i] : memref<4xf32>
  }
  return %p : f32
}
// -----
// PASSES: wrap-emitc-func-in-class
emitc.func @f(%a: !emitc.array<1xf32>) {
  emitc.call_opaque "use"(%a) : (!emitc.array<1xf32>) -> ()
  emitc.return
}
// -----
// PASSES: convert-cf-to-spirv, convert-complex-to-spirv, convert-ub-to-spirv, convert-vector-to-spirv
// PASSES: convert-tensor-to-spirv
func.func @f(%x: f32, %i: index) -> (complex<f32>, f32, vector<4xf32>, f32) {
  %z = complex.create %x, %x : complex<f32>
  %p = ub.poison : f32
  %v = vector.broadcast %x : f32 to vector<4xf32>
  %t = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %e = tensor.extract %t[%i] : tensor<2xf32>
  cf.br ^next
^next:
  return %z, %p, %v, %e : complex<f32>, f32, vector<4xf32>, f32
}
// -----
// IN TURN: map-memref-spirv-storage-class, convert-memref-to-spirv
module attributes {
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @f(%m: memref<4xf32>, %i: index) -> f32 {
    %x = memref.load %m[%i] : memref<4xf32>
    return %x : f32
  }
}
// -----
// IN TURN: convert-gpu-to-spirv, spirv-lower-abi-attrs, spirv-update-vce, convert-spirv-to-llvm
module attributes {gpu.container_module,
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @fill(%m: memref<4xf32, #spirv.storage_class<StorageBuffer>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %x = arith.constant 1.0 : f32
      memref.store %x, %m[%c0] : memref<4xf32, #spirv.storage_class<StorageBuffer>>
      gpu.return
    }
  }
}
// -----
// PASSES: spirv-canonicalize-gl, spirv-rewrite-inserts, spirv-webgpu-prepare, spirv-promote-to-replicated-constants
// PASSES: decorate-spirv-composite-type-layout, spirv-unify-aliased-resource
spirv.module Logical GLSL450 attributes {
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, api=WebGPU, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @plain : !spirv.ptr<!spirv.struct<(f32, i32)>, Uniform>
  spirv.GlobalVariable @floats bind(0, 1) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
  spirv.GlobalVariable @integers bind(0, 1) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
  spirv.func @clamp(%x: f32, %low: f32, %high: f32) -> f32 "None" {
    %above = spirv.FOrdLessThan %low, %x : f32
    %raised = spirv.Select %above, %x, %low : i1, f32
    %below = spirv.FOrdLessThan %raised, %high : f32
    %r = spirv.Select %below, %raised, %high : i1, f32
    spirv.ReturnValue %r : f32
  }
  spirv.func @pair(%x: f32) -> vector<2xf32> "None" {
    %start = spirv.Undef : vector<2xf32>
    %half = spirv.CompositeInsert %x, %start[0 : i32] : f32 into vector<2xf32>
    %r = spirv.CompositeInsert %x, %half[1 : i32] : f32 into vector<2xf32>
    spirv.ReturnValue %r : vector<2xf32>
  }
  spirv.func @ones() -> vector<3xi32> "None" {
    %r = spirv.Constant dense<1> : vector<3xi32>
    spirv.ReturnValue %r : vector<3xi32>
  }
  spirv.func @wide(%a: i32) -> !spirv.struct<(i32, i32)> "None" {
    %r = spirv.UMulExtended %a, %a : !spirv.struct<(i32, i32)>
    spirv.ReturnValue %r : !spirv.struct<(i32, i32)>
  }
}
// -----
// PASSES: arm-neon-2d-to-intr
func.func @f(%acc: vector<2xi32>, %a: vector<2x4xi8>) -> vector<2xi32> {
  %r = arm_neon.2d.sdot %acc, %a, %a : vector<2x4xi8>, vector<2x4xi8> to vector<2xi32>
  return %r : vector<2xi32>
}
// -----
// PASSES: arm-sve-legalize-vector-storage
func.func @f(%mask: vector<[4]xi1>) -> vector<[4]xi1> {
  %m = memref.alloca() : memref<vector<[4]xi1>>
  memref.store %mask, %m[] : memref<vector<[4]xi1>>
  %r = memref.load %m[] : memref<vector<[4]xi1>>
  return %r : vector<[4]xi1>
}
// -----
// IN TURN: arm-sme-vector-legalization, convert-arith-to-arm-sme, convert-vector-to-arm-sme, convert-arm-sme-to-scf
// IN TURN: convert-scf-to-cf, test-arm-sme-tile-allocation, convert-arm-sme-to-llvm
func.func @f(%m: memref<?x?xf32>, %i: index) {
  %zero = arith.constant dense<0.0> : vector<[8]x[4]xf32>
  vector.transfer_write %zero, %m[%i, %i] {in_bounds = [true, true]} : vector<[8]x[4]xf32>, memref<?x?xf32>
  %tile = vector.load %m[%i, %i] : memref<?x?xf32>, vector<[4]x[4]xf32>
  vector.store %tile, %m[%i, %i] : memref<?x?xf32>, vector<[4]x[4]xf32>
  return
}
// -----
// PASSES: arm-sme-outer-product-fusion
func.func @f(%a: vector<[4]xf16>, %b: vector<[4]xf16>) -> vector<[4]x[4]xf32> {
  %x = arith.extf %a : vector<[4]xf16> to vector<[4]xf32>
  %y = arith.extf %b : vector<[4]xf16> to vector<[4]xf32>
  %first = arm_sme.outerproduct %x, %x : vector<[4]xf32>, vector<[4]xf32>
  %second = arm_sme.outerproduct %y, %y acc(%first) : vector<[4]xf32>, vector<[4]xf32>
  return %second : vector<[4]x[4]xf32>
}
// -----
// PASSES: convert-vector-to-amx
func.func @f(%a: vector<4x8x2xf16>, %b: vector<8x16x2xf16>, %c: vector<4x16xf32>) -> vector<4x16xf32> {
  %r = vector.contract {iterator_types = ["parallel", "parallel", "reduction", "reduction"],
      indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>, affine_map<(m, n, k, v) -> (m, n)>]}
      %a, %b, %c : vector<4x8x2xf16>, vector<8x16x2xf16> into vector<4x16xf32>
  return %r : vector<4x16xf32>
}
