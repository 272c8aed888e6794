# What `lower-to: llvm` picks from, in order. A step runs if the IR holds
# something that its contract needs, and the list is repeated while that helps.
description: Everything becomes the LLVM dialect.

target: llvm

pipeline:
  - lower-to: linalg

  - stage: buffers
    when: {has: tensors}
    steps:
      - prepare-exports: {c-wrappers: false}
      - include: bufferize
      - deallocate
  - convert-bufferization-to-memref
  - expand-realloc
  # Needs affine loads and stores, so it precedes their lowering.
  - pass: normalize-memrefs
    when: {has: memref.<non-strided-layout>}
  - expand-strided-copies

  - convert-linalg-to-loops
  - lower-vector-mask
  - lower-vector-multi-reduction
  - pass: convert-vector-to-scf
    when: {has: [vector.<general-transfer>, vector.print]}
  - memref-expand
  # Creates affine.apply.
  - expand-strided-metadata
  - affine-expand-index-ops
  - lower-affine

  - convert-complex-to-standard
  # Its functions hold scf loops.
  - convert-math-to-funcs
  # A scope holds one block, which the next step would split.
  - inline-alloca-scopes
  - convert-scf-to-cf
  # LLVM's intrinsics come first, and libm takes what has none.
  - convert-math-to-llvm
  - convert-math-to-libm

  - pass: arith-expand
    when: {has: [arith.scaling_extf, arith.scaling_truncf]}
  - record-signatures
  - convert-vector-to-llvm
  # With aligned_alloc, the data starts where the allocation does, so a caller can
  # free a result by either pointer.
  - finalize-memref-to-llvm: {use-aligned-alloc: true}
  - convert-to-llvm
  - reconcile-unrealized-casts
