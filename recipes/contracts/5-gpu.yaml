# Mapping to GPUs, outlining, and lowering kernels and their launches.

gpu-map-parallel-loops:
  needs: [scf.parallel]
  may-create: [scf.<mapped-loop>]
  options: {mapping-policy: {choices: [outermost-first, innermost-first]}}
convert-parallel-loops-to-gpu:
  kind: optimization
  needs: [scf.<mapped-loop>]
  may-remove: [scf]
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
  kind: lowering
  needs: [gpu.module]
  may-remove: [gpu.func, gpu.return, gpu.thread_id, gpu.block_id, gpu.block_dim, gpu.grid_dim, gpu.barrier,
               gpu.shuffle, gpu.all_reduce, gpu.printf, arith, cf, func, math, memref, vector, index, ub, complex]
  may-create: [nvvm, llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
convert-gpu-to-rocdl:
  kind: lowering
  needs: [gpu.module]
  may-remove: [gpu.func, gpu.return, gpu.thread_id, gpu.block_id, gpu.block_dim, gpu.grid_dim, gpu.barrier,
               gpu.shuffle, gpu.all_reduce, gpu.printf, arith, cf, func, math, memref, vector, index, ub, complex]
  may-create: [rocdl, llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast]
convert-nvvm-to-llvm: {kind: lowering, needs: [nvvm], may-remove: [nvvm], may-create: [llvm]}
nvvm-attach-target: {needs: [gpu.module], may-create: [gpu.<target>], options: {O: {max: 3}}}
rocdl-attach-target: {needs: [gpu.module], may-create: [gpu.<target>], options: {O: {max: 3}}}
xevm-attach-target: {needs: [gpu.module], may-create: [gpu.<target>], options: {O: {max: 3}}}
spirv-attach-target: {needs: [gpu.module], may-create: [gpu.<target>]}
gpu-to-llvm:
  kind: lowering
  may-remove: [gpu, arith, cf, func, math, memref, vector, index, ub, complex, async]
  may-create: [llvm, llvm.func]
  rarely-creates: [builtin.unrealized_conversion_cast, arith, ub]
gpu-module-to-binary:
  kind: optimization
  host-access: true
  needs: [gpu.<target>]
  unknown: true
  options: {format: {choices: [offloading, llvm, assembly, isa, binary, bin, fatbinary, fatbin]}}
