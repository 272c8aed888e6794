# Mapping to GPUs, outlining, and lowering kernels and their launches.

gpu-map-parallel-loops:
  needs: [scf.parallel]
  may-create: [scf.<mapped-loop>]
  options: {mapping-policy: {choices: [outermost-first, innermost-first]}}
convert-parallel-loops-to-gpu:
  kind: optimization
  needs: [scf.<mapped-loop>]
  may-remove: [scf.parallel, scf.<mapped-loop>]
  rarely-removes: [scf]
  may-create: [gpu.launch, affine.apply, arith]
  rarely-creates: [scf, gpu.all_reduce]
convert-affine-for-to-gpu:
  kind: optimization
  needs: [affine.for]
  may-remove: [affine.for]
  may-create: [gpu.launch, arith]
  options: {gpu-block-dims: {max: 3}, gpu-thread-dims: {max: 3}}
gpu-launch-sink-index-computations: {kind: cleanup, needs: [gpu.launch]}
gpu-kernel-outlining:
  removes: [gpu.launch, gpu.terminator]
  needs: [gpu.launch]
  creates: [gpu.module, gpu.func, gpu.launch_func]
  may-create: [gpu]
  rarely-creates: [cf.br]
gpu-async-region: {kind: cleanup, needs: [gpu], rarely-creates: [gpu]}
gpu-decompose-memrefs: {kind: cleanup, needs: [gpu.launch], may-remove: [memref], may-create: [memref, affine.apply]}
gpu-eliminate-barriers: {needs: [gpu.barrier], may-remove: [gpu.barrier]}
convert-gpu-to-nvvm:
  role: conversion to LLVM
  needs: [gpu.module]
  removes: [gpu]
  keeps: [gpu.module, gpu.<target>, gpu.launch, gpu.launch_func, gpu.binary, gpu.alloc, gpu.dealloc, gpu.memcpy,
          gpu.memset, gpu.wait, gpu.host_register, gpu.host_unregister]
  may-remove: [arith, cf, math, memref, vector, index, ub, complex]
  rarely-removes: [func]
  may-create: [nvvm, llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
convert-gpu-to-rocdl:
  role: conversion to LLVM
  needs: [gpu.module]
  removes: [gpu]
  keeps: [gpu.module, gpu.<target>, gpu.launch, gpu.launch_func, gpu.binary, gpu.alloc, gpu.dealloc, gpu.memcpy,
          gpu.memset, gpu.wait, gpu.host_register, gpu.host_unregister]
  may-remove: [amdgpu, arith, cf, math, memref, vector, index, ub, complex]
  rarely-removes: [func]
  may-create: [rocdl, llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
convert-nvvm-to-llvm: {kind: lowering, needs: [nvvm], may-remove: [nvvm], may-create: [llvm]}
nvvm-attach-target: {needs: [gpu.module], may-create: [gpu.<target>], options: {O: {max: 3}}}
rocdl-attach-target: {needs: [gpu.module], may-create: [gpu.<target>], options: {O: {max: 3}}}
xevm-attach-target: {needs: [gpu.module], may-create: [gpu.<target>], options: {O: {max: 3}}}
spirv-attach-target: {needs: [gpu.module], may-create: [gpu.<target>]}
gpu-to-llvm:
  kind: lowering
  role: conversion to LLVM
  needs: []
  folds: true
  acts-as: [convert-to-llvm]
  removes: [gpu.host_register, gpu.host_unregister]
  may-remove: [async, vector.transfer_read, vector.transfer_write]
  rarely-creates: [arith, ub]
  cases:
    # It leaves the kernels as they are.
    - {has: [gpu.module], rarely-creates: [arith, cf, complex, func, index, math, memref, ub, vector]}
gpu-module-to-binary:
  kind: optimization
  host-access: true
  needs: [gpu.<target>]
  removes: [gpu.module, gpu.<target>]
  may-remove: [gpu, llvm, nvvm, rocdl, spirv, xevm]
  may-create: [gpu.binary]
  cases:
    - {has: [gpu.<target>], lacks: [spirv], rejects: [gpu.func]}
  options: {format: {choices: [offloading, llvm, assembly, isa, binary, bin, fatbinary, fatbin]}}
convert-gpu-to-llvm-spv:
  kind: lowering
  needs: [gpu.module]
  may-remove: [gpu]
  may-create: [llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
gpu-lower-to-nvvm-pipeline:
  kind: lowering
  acts-as: [convert-nvgpu-to-nvvm, gpu-kernel-outlining, convert-vector-to-scf, convert-scf-to-cf, convert-nvvm-to-llvm,
            convert-func-to-llvm, expand-strided-metadata, nvvm-attach-target, lower-affine, convert-arith-to-llvm,
            convert-index-to-llvm, canonicalize, convert-gpu-to-nvvm, gpu-to-llvm, gpu-module-to-binary,
            convert-math-to-llvm, canonicalize, reconcile-unrealized-casts]
gpu-lower-to-xevm-pipeline:
  kind: lowering
  acts-as: [cse, convert-vector-to-scf, xevm-attach-target, lower-affine, gpu-async-region, canonicalize,
            convert-math-to-xevm, convert-xegpu-to-xevm, convert-gpu-to-llvm-spv, convert-scf-to-cf, expand-strided-metadata,
            gpu-to-llvm, lower-affine, convert-vector-to-llvm, convert-to-llvm, reconcile-unrealized-casts,
            gpu-module-to-binary]

# --- NVIDIA

convert-vector-to-gpu:
  kind: lowering
  needs: [vector.contract, vector.transfer_read, vector.transfer_write]
  simplifies: true
  may-remove: [vector]
  rarely-creates: [gpu, nvgpu, vector, arith, affine.apply, memref, scf]
convert-nvgpu-to-nvvm:
  kind: lowering
  needs: [nvgpu, scf]
  may-remove: [nvgpu]
  rarely-creates: [builtin.unrealized_conversion_cast]
  cases:
    - {has: [nvgpu], may-create: [nvvm, llvm, builtin.unrealized_conversion_cast], rarely-creates: [arith, memref, vector]}
nvgpu-optimize-shared-memory: {needs: [memref.alloc], rarely-creates: [arith]}
llvm-optimize-for-nvvm-target: {kind: cleanup, needs: [llvm], simplifies: true, rarely-creates: [llvm, nvvm]}

# --- AMD

convert-amdgpu-to-rocdl:
  kind: lowering
  needs: [amdgpu]
  may-remove: [amdgpu]
  may-create: [rocdl, llvm]
  rarely-creates: [builtin.unrealized_conversion_cast]
convert-arith-to-amdgpu:
  kind: lowering
  needs: [arith.extf, arith.truncf, arith.scaling_extf, arith.scaling_truncf]
  simplifies: true
  may-remove: [arith.scaling_extf, arith.scaling_truncf]
  rarely-creates: [amdgpu, rocdl, llvm, arith, vector]
convert-math-to-rocdl:
  kind: lowering
  needs: [math, arith.remf]
  may-remove: [math, arith.remf]
  rarely-creates: [llvm, rocdl, builtin.unrealized_conversion_cast]
convert-complex-to-rocdl-library-calls: {kind: lowering, needs: [complex], may-remove: [complex], rarely-creates: [func, complex, arith]}
amdgpu-emulate-atomics: {kind: lowering, needs: [amdgpu], may-remove: [amdgpu], rarely-creates: [amdgpu, arith, cf, vector]}
amdgpu-fold-memrefs-ops: {kind: cleanup, needs: [amdgpu], simplifies: true, rarely-creates: [affine, arith]}
amdgpu-maskedload-to-load:
  kind: lowering
  needs: [vector.maskedload, vector.maskedstore]
  simplifies: true
  rarely-creates: [vector, scf, arith, memref, affine]
amdgpu-resolve-strided-metadata: {kind: cleanup, needs: [amdgpu], simplifies: true, rarely-creates: [amdgpu, memref, arith]}

# --- Intel

convert-vector-to-xegpu:
  kind: lowering
  needs: [vector]
  simplifies: true
  may-remove: [vector]
  rarely-creates: [xegpu, vector, arith, memref, affine.apply]
convert-xegpu-to-xevm:
  kind: lowering
  needs: [xegpu, scf, buffers]
  may-remove: [xegpu]
  rarely-creates: [xevm, llvm, arith, index, memref, vector, scf, builtin.unrealized_conversion_cast]
convert-xevm-to-llvm: {removes: [xevm], may-create: [llvm]}
convert-math-to-xevm: {kind: lowering, needs: [math, arith.divf], rarely-removes: [math, arith.divf], rarely-creates: [llvm]}
xegpu-propagate-layout:
  kind: cleanup
  needs: [xegpu]
  cases:
    - {lacks: [xegpu], rejects: [llvm.func]}
xegpu-fold-alias-ops: {kind: cleanup, needs: [xegpu], simplifies: true, may-remove: [memref.subview], rarely-creates: [affine, arith]}
xegpu-blocking:
  kind: lowering
  needs: [xegpu, scf]
  simplifies: true
  rarely-creates: [xegpu, vector, arith, scf, builtin.unrealized_conversion_cast, builtin.unrealized_conversion_cast on tensors]
xegpu-optimize-block-loads: {needs: [xegpu], simplifies: true, rarely-creates: [xegpu, vector, arith, memref]}
xegpu-wg-to-sg-distribute:
  kind: lowering
  needs: [xegpu]
  simplifies: true
  rarely-creates: [xegpu, gpu, vector, arith, index, affine, memref, builtin.unrealized_conversion_cast]
xegpu-subgroup-distribute:
  kind: lowering
  needs: [xegpu, gpu.func]
  simplifies: true
  rarely-creates: [xegpu, gpu, vector, arith, affine, memref, scf, builtin.unrealized_conversion_cast]
xegpu-vector-linearize:
  kind: lowering
  simplifies: true
  may-remove: [vector.<n-d>]
  rarely-creates: [vector, arith, ub.poison, builtin.unrealized_conversion_cast]
