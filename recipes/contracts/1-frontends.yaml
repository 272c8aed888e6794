# Passes on the dialects that front ends emit beside tosa: shape, quant, ml_program
# and shard.

# --- shape

convert-shape-to-std:
  kind: lowering
  needs: [shape]
  may-remove: [shape]
  may-create: [arith]
  rarely-creates: [arith on tensors, tensor, scf, scf on tensors, shape, shape on tensors]
shape-to-shape-lowering:
  removes: [shape.num_elements]
  rarely-creates: [shape, shape on tensors, arith]
convert-shape-constraints:
  removes: [shape.cstr_broadcastable, shape.cstr_eq, shape.cstr_require]
  folds: true
  rarely-removes: [shape]
  may-create: [cf.assert]
  rarely-creates: [shape, shape on tensors, arith]
remove-shape-constraints:
  removes: [shape.cstr_broadcastable, shape.cstr_eq]
  folds: true
  rarely-removes: [shape]
  rarely-creates: [shape]
outline-shape-computation:
  kind: cleanup
  needs: [shape, tensor.dim]
  simplifies: true
  may-remove: [shape, tensor.dim]
  rarely-creates: [shape, shape on tensors]

# --- quant

lower-quant-ops:
  removes: [quant.qcast, quant.dcast]
  may-create: [quant.scast, arith]
  cases:
    - has: [quant on tensors]
      may-create: [quant.scast on tensors, arith on tensors]
      rarely-creates: [tensor, linalg on tensors, shape, shape on tensors]
strip-func-quant-types: {kind: lowering, needs: [quant], may-remove: [quant], rarely-creates: [quant.scast, quant.scast on tensors]}
normalize-quant-types: {kind: cleanup, needs: [quant]}

# --- ml_program

mlprogram-pipeline-globals: {needs: [ml_program], rarely-removes: [ml_program]}

# --- shard

sharding-propagation: {kind: lowering, needs: [shard], rarely-creates: [shard, shard on tensors]}
shard-partition:
  kind: lowering
  needs: [shard]
  may-remove: [shard]
  rarely-creates: [shard, shard on tensors, tensor, arith, affine.apply, scf, scf on tensors, cf, linalg on tensors]
  cases:
    - {lacks: [shard], rejects: [llvm.func]}
convert-shard-to-mpi:
  kind: lowering
  needs: [shard]
  simplifies: true
  may-remove: [shard]
  rarely-creates: [mpi, memref, tensor, arith, arith on tensors, affine, scf, scf on tensors, cf, linalg on tensors,
                   linalg on buffers, bufferization on tensors]
