# Names that are not registered, and what to do about each.

buffer-deallocation: {retired: "it was removed; use `deallocate`, or upstream's `buffer-deallocation-pipeline`"}
finalizing-bufferize: {retired: "it was removed; drop it, since `one-shot-bufferize` leaves nothing to finalize"}
func-bufferize: {retired: "it was removed; use `one-shot-bufferize{bufferize-function-boundaries}`"}
arith-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
bufferization-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
linalg-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
scf-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
shape-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
std-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
tensor-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
tensor-constant-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
vector-bufferize: {retired: "it was removed; use `one-shot-bufferize`"}
linalg-comprehensive-module-bufferize: {retired: "it was removed; use `one-shot-bufferize{bufferize-function-boundaries}`"}
convert-memref-to-llvm: {retired: "it was renamed `finalize-memref-to-llvm`, and needs `expand-strided-metadata` before it"}
convert-std-to-llvm: {retired: "it was split; use `convert-func-to-llvm`, `convert-arith-to-llvm` and `convert-cf-to-llvm`"}
convert-scf-to-std: {retired: "it was renamed `convert-scf-to-cf`"}
convert-linalg-to-llvm: {retired: "it was removed; use `convert-linalg-to-loops` and lower the loops, or `lower-to: llvm`"}
convert-openacc-to-llvm: {retired: "it was removed; drop it"}
std-expand: {retired: "it was split; use `arith-expand` and `memref-expand`"}
fold-memref-subview-ops: {retired: "it was renamed `fold-memref-alias-ops`"}
simplify-extract-strided-metadata: {retired: "it was renamed `expand-strided-metadata`"}
linalg-init-tensor-to-alloc-tensor: {retired: "it was renamed `empty-tensor-to-alloc-tensor`"}
eliminate-alloc-tensors: {retired: "it was renamed `eliminate-empty-tensors`"}
linalg-named-op-conversion: {retired: "it was renamed `simplify-depthwise-conv`"}
linalg-tile: {retired: "it was removed; tile with a `transform:` step"}
linalg-promote-subviews: {retired: "it was removed; promote with a `transform:` step"}
affine-memref-dataflow-opt: {retired: "it was renamed `affine-scalrep`"}
memref-dataflow-opt: {retired: "it was renamed `affine-scalrep`"}
simplify-affine-structures: {retired: "it was renamed `affine-simplify-structures`"}
loop-coalescing: {retired: "it was renamed `affine-loop-coalescing`"}
parallel-loop-tiling: {retired: "it was renamed `scf-parallel-loop-tiling`"}
parallel-loop-fusion: {retired: "it was renamed `scf-parallel-loop-fusion`"}
for-loop-peeling: {retired: "it was renamed `scf-for-loop-peeling`"}
math-legalize-to-f32: {retired: "it was renamed `math-extend-to-supported-types`"}
arith-int-narrowing: {retired: "it was removed; use `arith-int-range-narrowing`"}
gpu-to-cubin: {retired: "it was removed; use `nvvm-attach-target` and `gpu-module-to-binary`"}
gpu-to-hsaco: {retired: "it was removed; use `rocdl-attach-target` and `gpu-module-to-binary`"}
sparse-compiler: {retired: "it was renamed `sparsifier`"}
test-transform-dialect-interpreter: {retired: "it was removed; use a `transform:` step, or `transform-interpreter`"}

remove-unnecessary-enzyme-ops: {unneeded: "it tidies Enzyme's tape ops, and `differentiate` makes none"}
enzyme-simplify-math: {unneeded: "it tidies Enzyme's tape ops, and `differentiate` makes none"}
convert-enzyme-to-memref: {unneeded: "it lowers Enzyme's tape ops, and `differentiate` makes none"}
lower-enzyme-custom-rules-to-func: {unneeded: "`differentiate` turns each custom rule into functions"}
