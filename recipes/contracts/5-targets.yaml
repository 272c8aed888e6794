# Lowerings to other targets than LLVM's own ops: EmitC, SPIR-V, Arm and AMX.

# --- EmitC

convert-arith-to-emitc: {removes: [arith], may-create: [emitc], rarely-creates: [emitc on tensors, builtin.unrealized_conversion_cast]}
convert-func-to-emitc: {removes: [func], may-create: [emitc], rarely-creates: [emitc on tensors, builtin.unrealized_conversion_cast]}
convert-memref-to-emitc: {removes: [memref], may-create: [emitc], rarely-creates: [builtin.unrealized_conversion_cast]}
convert-scf-to-emitc:
  removes: [scf.for, scf.if, scf.while, scf.index_switch]
  may-create: [emitc]
  rarely-creates: [emitc on tensors, builtin.unrealized_conversion_cast]
convert-math-to-emitc:
  removes: [math.absf, math.acos, math.asin, math.atan2, math.ceil, math.cos, math.exp, math.floor, math.powf,
            math.round, math.sin]
  may-remove: [math]
  may-create: [emitc]
convert-to-emitc:
  kind: lowering
  needs: [arith, func, memref, scf]
  # It leaves what it can't convert.
  may-remove: [arith, func, memref, scf, builtin.unrealized_conversion_cast]
  may-create: [emitc]
  rarely-creates: [emitc on tensors, builtin.unrealized_conversion_cast, builtin.unrealized_conversion_cast on tensors]
  options: {filter-dialects: {names: dialect}}
form-expressions: {needs: [emitc], simplifies: true, may-create: [emitc]}
wrap-emitc-func-in-class: {kind: lowering, needs: [emitc], rarely-removes: [emitc], may-create: [emitc]}

# --- SPIR-V. A conversion leaves each op that the target's capabilities rule out.

convert-arith-to-spirv: {removes: [arith], may-create: [spirv], rarely-creates: [builtin.unrealized_conversion_cast]}
convert-cf-to-spirv: {kind: lowering, needs: [cf], may-remove: [cf], may-create: [spirv], rarely-creates: [builtin.unrealized_conversion_cast]}
convert-complex-to-spirv: {kind: lowering, needs: [complex], may-remove: [complex], may-create: [spirv], rarely-creates: [builtin.unrealized_conversion_cast]}
convert-func-to-spirv:
  kind: lowering
  needs: [func]
  may-remove: [func]
  may-create: [spirv]
  rarely-creates: [builtin.unrealized_conversion_cast, builtin.unrealized_conversion_cast on tensors]
convert-index-to-spirv: {removes: [index], may-create: [spirv, builtin.unrealized_conversion_cast]}
convert-math-to-spirv: {kind: lowering, needs: [math], may-remove: [math], may-create: [spirv], rarely-creates: [builtin.unrealized_conversion_cast]}
convert-memref-to-spirv: {kind: lowering, needs: [memref], may-remove: [memref], may-create: [spirv], rarely-creates: [builtin.unrealized_conversion_cast]}
convert-ub-to-spirv: {kind: lowering, needs: [ub], may-remove: [ub], may-create: [spirv], rarely-creates: [builtin.unrealized_conversion_cast]}
convert-vector-to-spirv:
  kind: lowering
  needs: [vector, ub]
  may-remove: [vector, ub]
  may-create: [spirv]
  rarely-creates: [builtin.unrealized_conversion_cast]
convert-scf-to-spirv:
  kind: lowering
  needs: [scf, arith, func, index, memref]
  may-remove: [scf, arith, func, index, memref]
  may-create: [spirv]
  rarely-creates: [builtin.unrealized_conversion_cast, builtin.unrealized_conversion_cast on tensors]
convert-tensor-to-spirv:
  kind: lowering
  needs: [tensor.extract, arith, func]
  may-remove: [tensor.extract, arith, func]
  may-create: [spirv]
  rarely-creates: [builtin.unrealized_conversion_cast, builtin.unrealized_conversion_cast on tensors]
convert-gpu-to-spirv:
  kind: lowering
  needs: [gpu.module]
  may-remove: [gpu.func, arith, cf, index, math, memref, scf, vector]
  rarely-removes: [gpu, func]
  may-create: [spirv, spirv.module]
  rarely-creates: [builtin.unrealized_conversion_cast]
map-memref-spirv-storage-class: {kind: lowering, needs: [buffers]}
decorate-spirv-composite-type-layout: {kind: lowering, needs: [spirv]}
spirv-lower-abi-attrs: {kind: lowering, needs: [spirv], may-create: [spirv]}
spirv-update-vce: {kind: lowering, needs: [spirv]}
spirv-webgpu-prepare: {kind: lowering, needs: [spirv], simplifies: true, rarely-creates: [spirv]}
spirv-canonicalize-gl: {kind: cleanup, needs: [spirv], simplifies: true, rarely-creates: [spirv]}
spirv-promote-to-replicated-constants: {kind: cleanup, needs: [spirv], rarely-removes: [spirv], rarely-creates: [spirv]}
spirv-rewrite-inserts: {kind: cleanup, needs: [spirv], rarely-removes: [spirv], rarely-creates: [spirv]}
spirv-unify-aliased-resource: {kind: cleanup, needs: [spirv], rarely-removes: [spirv], rarely-creates: [spirv]}
convert-spirv-to-llvm:
  removes: [spirv]
  may-create: [llvm, llvm.func]
  rarely-creates: [builtin.module, builtin.unrealized_conversion_cast]
lower-host-to-llvm:
  kind: lowering
  acts-as: [convert-arith-to-llvm, finalize-memref-to-llvm, convert-func-to-llvm]
  may-remove: [gpu, cf, spirv, builtin.unrealized_conversion_cast]
  rarely-creates: [llvm, spirv, arith]

# --- Arm and AMX

arm-neon-2d-to-intr: {removes: [arm_neon.2d.sdot], folds: true, may-create: [arm_neon, vector.shape_cast]}
arm-sve-legalize-vector-storage:
  kind: lowering
  needs: [memref]
  simplifies: true
  rarely-creates: [arm_sve, memref, vector, builtin.unrealized_conversion_cast]
enable-arm-streaming: {kind: lowering, needs: [func.func]}
arm-sme-vector-legalization:
  kind: lowering
  simplifies: true
  may-remove: [vector]
  rarely-creates: [vector, arm_sme, arm_sve, arith, index, scf, memref, ub.poison, builtin.unrealized_conversion_cast]
convert-vector-to-arm-sme:
  kind: lowering
  needs: [vector]
  simplifies: true
  may-remove: [vector]
  rarely-creates: [arm_sme, arm_sve, vector, arith, scf, memref]
convert-arith-to-arm-sme: {kind: lowering, needs: [arith.constant], simplifies: true, rarely-creates: [arm_sme, vector, arith, scf]}
arm-sme-outer-product-fusion: {needs: [arm_sme], simplifies: true, rarely-creates: [arm_sme, vector, llvm]}
convert-arm-sme-to-scf:
  removes: [arm_sme.tile_load, arm_sme.tile_store]
  may-create: [arm_sme, scf.for, vector, arith]
test-arm-sme-tile-allocation: {kind: lowering, needs: [arm_sme], rarely-creates: [arm_sme, cf]}
convert-arm-sme-to-llvm:
  kind: lowering
  needs: [arm_sme]
  may-remove: [arm_sme]
  rarely-creates: [arm_sme, llvm, arith, vector, memref, scf, cf, builtin.unrealized_conversion_cast]
convert-vector-to-amx:
  kind: lowering
  needs: [vector.contract]
  simplifies: true
  may-remove: [vector]
  rarely-creates: [amx, ub.poison, vector, memref, arith, scf]
