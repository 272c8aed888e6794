# Passes on async tasks, sparse tensors, OpenACC and OpenMP offloading.

# --- async

async-func-to-async-runtime:
  removes: [async.func, async.call, async.return]
  may-remove: [async.await, async.await_all]
  may-create: [func.func, func.call, async.runtime.create, cf.br]
  rarely-creates: [async, func, cf, arith]
async-to-async-runtime:
  removes: [async.execute, async.yield, async.await, async.await_all, async.create_group, async.add_to_group]
  # A loop that awaits becomes branches.
  rarely-removes: [scf, cf]
  may-create: [async.runtime.create, async.runtime.await, func.func, func.call, cf.assert, arith]
  rarely-creates: [async, func, cf]
async-runtime-ref-counting:
  kind: lowering
  needs: [async]
  rejects: [async.execute, async.await, async.await_all, async.add_to_group]
  may-create: [async.runtime.drop_ref]
  rarely-creates: [async.runtime.add_ref, cf.br]
  advice: it counts references in the run-time form, which `async-to-async-runtime` makes
async-runtime-policy-based-ref-counting: {kind: lowering, needs: [async], acts-as: [async-runtime-ref-counting]}
async-runtime-ref-counting-opt: {kind: cleanup, needs: [async], rarely-removes: [async]}
convert-async-to-llvm:
  role: conversion to LLVM
  # It declares the run-time library's functions, whatever the IR holds.
  needs: []
  removes: [async]
  rejects: [async.execute, async.await, async.await_all, async.create_group, async.add_to_group, async.func, async.call]
  rarely-creates: [func.func]
  cases:
    - has: [async]
      may-create: [llvm, func.func, func.call, arith]
      rarely-creates: [async.coro.free, builtin.unrealized_conversion_cast]

# --- sparse tensors

sparsification-and-bufferization:
  kind: lowering
  needs: [tensors]
  folds: true
  acts-as: [pre-sparsification-rewrite, sparse-reinterpret-map, sparsification, stage-sparse-ops, lower-sparse-ops-to-foreach,
            lower-sparse-foreach-to-scf, sparse-tensor-conversion, one-shot-bufferize]
  removes: [sparse_tensor]
  bufferizes: [func, cf]
  cases:
    - has: [sparse_tensor]
      rarely-creates: [sparse_tensor, linalg on buffers, memref, scf, arith, math, complex, vector, func, llvm, gpu, ub]
    - {has: [sparse_tensor.convert, sparse_tensor.concatenate, sparse_tensor.new], may-create: [memref.realloc]}
sparsifier:
  kind: lowering
  acts-as: [linalg-generalize-named-ops, linalg-fuse-elementwise-ops, sparsification-and-bufferization,
            sparse-storage-specifier-to-llvm, canonicalize, convert-linalg-to-loops, convert-vector-to-scf, expand-realloc,
            convert-scf-to-cf, expand-strided-metadata, lower-affine, convert-vector-to-llvm, convert-complex-to-standard,
            arith-expand, convert-math-to-llvm, convert-math-to-libm, convert-complex-to-libm, convert-vector-to-llvm,
            convert-to-llvm, reconcile-unrealized-casts]
sparse-assembler: {kind: lowering, needs: [sparse_tensor], rarely-creates: [func on tensors, sparse_tensor on tensors, tensor]}
pre-sparsification-rewrite:
  kind: lowering
  needs: [sparse_tensor, linalg on tensors]
  simplifies: true
  may-remove: [sparse_tensor.print]
  rarely-creates: [linalg on tensors, tensor, arith, sparse_tensor, sparse_tensor on tensors]
  cases:
    - {has: [sparse_tensor.print], may-create: [vector.print, scf.for, memref, arith], rarely-creates: [scf, complex]}
sparse-reinterpret-map:
  kind: lowering
  needs: [sparse_tensor]
  simplifies: true
  rarely-creates: [sparse_tensor, sparse_tensor on tensors, linalg on tensors, tensor, arith, affine.apply, bufferization on tensors]
sparsification:
  kind: lowering
  needs: [sparse_tensor]
  simplifies: true
  rejects: [linalg.<named-on-sparse>]
  advice: it takes only linalg.generic
  # Only the ops on sparse tensors become loops.
  may-remove: [linalg on tensors, sparse_tensor.binary, sparse_tensor.unary, sparse_tensor.reduce, sparse_tensor.select]
  rarely-creates: [sparse_tensor, sparse_tensor on tensors, scf, scf on tensors, memref, tensor, arith, math, complex,
                   linalg on buffers, bufferization on tensors, affine.apply]
  cases:
    - {has: [linalg on tensors], may-create: [scf.for, memref, arith]}
sparse-space-collapse: {needs: [sparse_tensor.iterate], rarely-removes: [sparse_tensor]}
lower-sparse-iteration-to-scf:
  removes: [sparse_tensor.iterate, sparse_tensor.coiterate, sparse_tensor.extract_iteration_space, sparse_tensor.extract_value]
  may-create: [scf, memref, arith]
  rarely-creates: [sparse_tensor on tensors, scf on tensors, builtin.unrealized_conversion_cast]
stage-sparse-ops:
  kind: lowering
  needs: [sparse_tensor]
  simplifies: true
  rarely-creates: [sparse_tensor on tensors, tensor, arith, bufferization on tensors]
lower-sparse-ops-to-foreach:
  kind: lowering
  needs: [sparse_tensor]
  simplifies: true
  may-remove: [sparse_tensor.convert, sparse_tensor.concatenate, sparse_tensor.new, sparse_tensor.out, sparse_tensor.crd_translate]
  rarely-creates: [sparse_tensor, sparse_tensor on tensors, tensor, arith, affine.apply, scf on tensors, memref, func, llvm,
                   linalg on tensors, bufferization on tensors]
lower-sparse-foreach-to-scf:
  removes: [sparse_tensor.foreach]
  folds: true
  may-create: [scf, memref, arith]
  rarely-creates: [sparse_tensor, sparse_tensor on tensors, scf on tensors, tensor, complex, bufferization on tensors]
sparse-vectorization:
  needs: [scf.for]
  simplifies: true
  rarely-creates: [vector, arith, affine.min]
sparse-gpu-codegen:
  needs: [scf.parallel, linalg on tensors]
  simplifies: true
  rarely-creates: [gpu, memref, arith, scf, sparse_tensor on tensors, bufferization on tensors]
sparse-tensor-conversion:
  removes: [sparse_tensor]
  may-remove: [tensor, bufferization, func on tensors, scf on tensors]
  may-create: [func.func, func.call, memref, arith]
  rarely-creates: [llvm, scf, linalg on buffers, complex, bufferization on tensors]
sparse-tensor-codegen:
  kind: lowering
  needs: [sparse_tensor]
  may-remove: [sparse_tensor, tensor, bufferization, func on tensors, scf on tensors]
  may-create: [memref, arith]
  rarely-creates: [sparse_tensor, func, llvm, scf, linalg on buffers, complex, bufferization on tensors, tensor]
sparse-buffer-rewrite:
  removes: [sparse_tensor.push_back, sparse_tensor.sort]
  folds: true
  may-create: [scf, memref, arith]
  rarely-creates: [memref.realloc, memref.subview, func, math, linalg on buffers]
sparse-storage-specifier-to-llvm:
  # It also converts the type, which no op need show.
  needs: []
  removes: [sparse_tensor.storage_specifier.init, sparse_tensor.storage_specifier.get, sparse_tensor.storage_specifier.set]
  rarely-creates: [llvm, arith]

# --- OpenACC and OpenMP offloading

convert-openacc-to-scf: {kind: lowering, needs: [acc], rarely-removes: [acc], rarely-creates: [scf.if]}
acc-if-clause-lowering: {kind: lowering, needs: [acc], rarely-removes: [acc], rarely-creates: [acc, scf, arith]}
acc-implicit-data: {kind: lowering, needs: [acc], rarely-creates: [acc, memref, arith]}
acc-implicit-declare: {kind: lowering, needs: [acc], rarely-creates: [acc]}
acc-implicit-routine: {kind: lowering, needs: [acc], rarely-creates: [acc]}
acc-legalize-serial: {removes: [acc.serial], folds: true, may-create: [acc.parallel, arith]}
acc-loop-tiling: {needs: [acc.loop], simplifies: true, rarely-creates: [acc, arith]}
acc-specialize-for-device: {kind: lowering, needs: [acc], simplifies: true, may-remove: [acc], rarely-creates: [scf, arith]}
acc-specialize-for-host: {kind: lowering, needs: [acc], simplifies: true, may-remove: [acc], rarely-creates: [scf, arith, memref]}
openacc-legalize-data-values: {kind: cleanup, needs: [acc]}
offload-livein-value-canonicalization: {kind: cleanup, needs: [acc, gpu.launch, omp]}
omp-offload-privatization-prepare: {kind: lowering, needs: [omp.target], rarely-creates: [omp, llvm]}
