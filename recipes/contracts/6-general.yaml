# Passes that apply to any dialect.

canonicalize:
  kind: cleanup
  function-local: true
  idempotent: true
  simplifies: true
  may-remove: [builtin.unrealized_conversion_cast, bufferization]
  cases:
    - {has: [tensor, linalg on tensors, scf on tensors, bufferization], rarely-creates: [tensor, arith, affine.apply, linalg on tensors]}
    - {has: [buffers], rarely-creates: [memref, arith]}
    - {has: [scf, cf, affine, math, complex, index], rarely-creates: [arith, cf]}
    - {has: [vector], rarely-creates: [vector, arith, ub.poison]}
    - {has: [affine], rarely-creates: [affine]}
    - {has: [arith], rarely-creates: [arith]}
    - {has: [tosa], rarely-creates: [tosa, tensor]}
    - {has: [llvm], rarely-creates: [llvm]}
  options:
    max-iterations: {min: 1, special: {-1: no limit}}
    max-num-rewrites: {min: 0, special: {-1: no limit}}
cse: {kind: cleanup, function-local: true, idempotent: true}
sccp: {kind: cleanup, idempotent: true, simplifies: true, rarely-creates: [arith.constant, arith.constant on tensors, llvm, index, complex.constant, tosa.const]}
int-range-optimizations: {kind: cleanup, simplifies: true, rarely-creates: [arith]}
remove-dead-values: {kind: cleanup, simplifies: true, rarely-creates: [ub.poison, arith]}
inline:
  kind: cleanup
  needs-symbol-table: true
  runs-passes: true
  simplifies: true
  rarely-creates: [arith, cf, tensor, memref, affine.apply, vector, ub.poison]
  cases:
    - {option: default-pipeline, unknown: true}
    - {option: op-pipelines, unknown: true}
  options: {default-pipeline: {names: pipeline}}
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
  runs-passes: true
  unknown: true
  options: {pipeline: {names: pipeline}, max-iterations: {min: 1}}
transform-interpreter: {runs-passes: true, unknown: true}
transform-preload-library: {kind: cleanup, options: {transform-library-paths: {names: file}}}
