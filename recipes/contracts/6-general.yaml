# Passes that apply to any dialect.

canonicalize:
  kind: cleanup
  function-local: true
  idempotent: true
  simplifies: true
  may-remove: [builtin.unrealized_conversion_cast, bufferization.to_tensor, bufferization.to_buffer,
               bufferization.alloc_tensor, memref.alloca_scope]
  cases:
    - {has: [tensor, linalg on tensors, scf on tensors, bufferization], rarely-creates: [tensor, arith, affine.apply, linalg on tensors]}
    - {has: [buffers], rarely-creates: [memref, arith]}
    - {has: [scf, cf, affine, math, complex, index, shape], rarely-creates: [arith, cf]}
    - {has: [vector], rarely-creates: [vector, arith, ub.poison]}
    - {has: [affine], rarely-creates: [affine]}
    - {has: [arith], rarely-creates: [arith]}
    - {has: [tosa], rarely-creates: [tosa, tensor]}
    - {has: [shape], may-remove: [shape], rarely-creates: [shape, shape on tensors, tensor, arith on tensors]}
    - {has: [llvm], rarely-creates: [llvm]}
  options:
    max-iterations: {min: 1, special: {-1: no limit}}
    max-num-rewrites: {min: 0, special: {-1: no limit}}
cse: {kind: cleanup, function-local: true, idempotent: true, folds: true}
sccp: {kind: cleanup, idempotent: true, simplifies: true, rarely-creates: [arith.constant, arith.constant on tensors, llvm, index, complex.constant, tosa.const]}
int-range-optimizations: {kind: cleanup, simplifies: true, rarely-creates: [arith]}
remove-dead-values: {kind: cleanup, simplifies: true, rarely-creates: [ub.poison, arith]}
inline:
  kind: cleanup
  needs-symbol-table: true
  runs-passes: true
  simplifies: true
  # A private function goes with its last call.
  may-remove: [func.call, func on tensors, func.<borrowed-result>, func.<convertible-type>, tensor.<of-argument>]
  rarely-creates: [arith, cf, tensor, memref, affine.apply, vector, ub.poison]
  cases:
    - {option: default-pipeline=null, acts-as: [canonicalize]}
  options: {default-pipeline: {names: pipeline}, op-pipelines: {names: pipeline}}
symbol-dce: {kind: cleanup, needs-symbol-table: true, idempotent: true, simplifies: true}
symbol-privatize: {kind: cleanup, needs-symbol-table: true, idempotent: true, may-remove: [func.func]}
duplicate-function-elimination: {kind: cleanup, needs: [func.func], idempotent: true}
strip-debuginfo: {kind: cleanup, idempotent: true}
topological-sort: {kind: cleanup, idempotent: true}
print-ir: {kind: cleanup}
print-op-stats: {kind: cleanup}
view-op-graph: {kind: cleanup}
snapshot-op-locations: {kind: cleanup, host-access: true}
composite-fixed-point-pass:
  kind: cleanup
  runs-passes: true
  options: {pipeline: {names: pipeline}, max-iterations: {min: 1}}
transform-interpreter:
  runs-passes: true
  unknown: true
  # Where the input holds the schedule, its ops show what is likely to stay and to come.
  cases:
    - has: [transform.named_sequence]
      lacks: [transform.apply_conversion_patterns, transform.apply_registered_pass, transform.include]
      keeps: [transform, builtin.<convertible-type>, func on buffers, arith.constant on buffers, vector.print,
              memref.alloc, memref.store, memref.get_global, scf.for on buffers, scf.while on buffers]
    - has: [transform.named_sequence]
      lacks: [transform.apply_conversion_patterns, transform.apply_registered_pass, transform.include,
              transform.bufferization.one_shot_bufferize]
      keeps: [func, arith.constant]
    - has: [transform.named_sequence]
      lacks: [transform.apply_conversion_patterns, transform.apply_registered_pass, transform.include,
              transform.bufferization.one_shot_bufferize, transform.structured.convert_to_loops, transform.structured.vectorize,
              transform.structured.vectorize_children_and_apply_patterns, transform.structured.lower_pack,
              transform.structured.lower_unpack, transform.structured.decompose_interface,
              transform.structured.decompose_winograd_op, transform.structured.generalize]
      keeps: [linalg]
    - has: [transform.structured.tile_using_for, transform.structured.tile_using_forall, transform.structured.fuse]
      lacks: [transform.apply_conversion_patterns, transform.apply_registered_pass, transform.include]
      may-create: [scf.for, arith]
    - has: [transform.structured.vectorize, transform.structured.vectorize_children_and_apply_patterns]
      lacks: [transform.apply_conversion_patterns, transform.apply_registered_pass, transform.include]
      may-create: [vector, vector.load<convertible-type>]
    - has: [transform.structured.tile_using_for, transform.structured.tile_using_forall]
      lacks: [transform.apply_conversion_patterns, transform.apply_registered_pass, transform.include, transform.apply_patterns,
              transform.structured.vectorize, transform.structured.vectorize_children_and_apply_patterns]
      may-create: [memref.subview, memref.subview<computed-layout>]
transform-dialect-check-uses: {kind: cleanup, needs: [transform]}
transform-infer-effects: {kind: cleanup, needs: [transform]}
convert-pdl-to-pdl-interp: {kind: lowering, needs: [], removes: [pdl], may-create: [pdl_interp, builtin.module]}
transform-preload-library: {kind: cleanup, options: {transform-library-paths: {names: file}}}
