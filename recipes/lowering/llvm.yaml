# What `lower-to: llvm` picks from, in order. A step runs if the IR holds
# something that its contract needs, and the list is repeated while that helps.
description: Everything becomes the LLVM dialect.

target: llvm

pipeline:
  - erase-transform-schedule
  - lower-to: linalg

  - stage: buffers
    when: {has: tensors}
    steps:
      - prepare-exports: {c-wrappers: false}
      - include: bufferize
      - deallocate

  # Upstream's passes fold what they meet, so these come before any of them.
  - avoid-unsound-folds
  # Needs affine loads and stores, so it precedes their lowering.
  - pass: normalize-memrefs
    when: {has: memref.<non-strided-layout>}
  - safe-lower-affine

  - convert-bufferization-to-memref
  - expand-realloc
  - expand-strided-copies
  - expand-views

  - convert-linalg-to-loops
  - lower-vector-mask
  - convert-complex-to-standard
  - legalize-for-llvm
  - lower-vector-multi-reduction
  - pass: convert-vector-to-scf
    when: {has: [vector.<general-transfer>, vector.print]}
  - memref-expand
  # The loops and transfers above compute their indices with affine.apply.
  - safe-lower-affine

  # Its functions hold scf loops.
  - convert-math-to-funcs
  - release-stack-in-loops
  # A scope holds one block, which the next step would split.
  - inline-alloca-scopes
  - lower-scf
  # LLVM's intrinsics come first, and libm takes what has none.
  - convert-math-to-llvm
  - convert-math-to-libm

  - pass: arith-expand
    when: {has: [arith.scaling_extf, arith.scaling_truncf]}
  # What is left of async has been lowered to its run-time library by the user.
  - stage: async
    when: {has: async}
    steps: [async-func-to-async-runtime, async-to-async-runtime, convert-async-to-llvm]
  - record-signatures
  # By default, only the low 32 bits of a mask's bound would count.
  - convert-vector-to-llvm: {force-32bit-vector-indices: false}
  # With aligned_alloc, the data starts where the allocation does, so a caller can
  # free a result by either pointer.
  - finalize-memref-to-llvm: {use-aligned-alloc: true}
  - convert-to-llvm
  - reconcile-unrealized-casts
