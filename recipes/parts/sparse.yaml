description: Sparse tensors become buffers and loops, which need no run-time library.

pipeline:
  - stage: sparse
    when: {has: sparse_tensor}
    steps:
      - avoid-unsound-folds
      - linalg-generalize-named-ops
      - pre-sparsification-rewrite
      - prepare-sparse
      - sparse-reinterpret-map
      - sparsification: {enable-runtime-library: false}
      - stage-sparse-ops
      - lower-sparse-ops-to-foreach: {enable-runtime-library: false}
      - sparse-reinterpret-map: {scope: except-generic}
      - lower-sparse-foreach-to-scf
      # `deallocate` frees the temporaries.
      - sparse-tensor-codegen: {create-sparse-deallocs: false}
      - sparse-buffer-rewrite
      - sparse-storage-specifier-to-llvm
