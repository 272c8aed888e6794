# Passes on linalg loops, affine, scf and vector.

# --- linalg to loops

convert-linalg-to-loops:
  function-local: true
  removes: [linalg on buffers]
  keeps: [linalg.softmax, linalg.pack, linalg.unpack, linalg.winograd_filter_transform,
          linalg.winograd_input_transform, linalg.winograd_output_transform]
  may-create: [scf.for, memref, arith]
  rarely-creates: [math, complex]
  advice: it skips ops on tensors, so bufferize first
  cases:
    - {has: [linalg.<computed-index> on buffers], may-create: [affine.apply]}
    - {has: [linalg.exp, linalg.log, linalg.tanh, linalg.sqrt, linalg.rsqrt, linalg.abs, linalg.powf], may-create: [math]}
    - {has: [linalg.erf], may-create: [math.erf]}
convert-linalg-to-parallel-loops:
  function-local: true
  removes: [linalg on buffers]
  keeps: [linalg.softmax, linalg.pack, linalg.unpack, linalg.winograd_filter_transform,
          linalg.winograd_input_transform, linalg.winograd_output_transform]
  may-create: [scf.parallel, scf.for, memref, arith]
  rarely-creates: [math, complex]
  advice: it skips ops on tensors, so bufferize first
  cases:
    - {has: [linalg.<computed-index> on buffers], may-create: [affine.apply]}
convert-linalg-to-affine-loops:
  function-local: true
  removes: [linalg on buffers]
  keeps: [linalg.softmax, linalg.pack, linalg.unpack, linalg.winograd_filter_transform,
          linalg.winograd_input_transform, linalg.winograd_output_transform]
  may-create: [affine.for, affine.load, affine.store, affine.apply, arith]
  rarely-creates: [memref, math, complex]
  advice: it skips ops on tensors, so bufferize first
convert-linalg-to-std: {kind: lowering, needs: [linalg on buffers], may-remove: [linalg, arith, math], may-create: [func, memref.cast]}

# --- affine

lower-affine:
  function-local: true
  removes: [affine]
  may-create: [arith]
  cases:
    - {has: [affine.for], creates: [scf.for]}
    - {has: [affine.if], may-create: [scf.if]}
    - {has: [affine.parallel], may-create: [scf.parallel]}
    - {has: [affine.load, affine.store, affine.prefetch, affine.dma_start], may-create: [memref]}
    - {has: [affine.vector_load, affine.vector_store], may-create: [vector]}
affine-expand-index-ops:
  removes: [affine.delinearize_index, affine.linearize_index]
  may-create: [arith]
affine-expand-index-ops-as-affine:
  removes: [affine.delinearize_index, affine.linearize_index]
  may-create: [affine.apply]
  rarely-creates: [arith]
affine-loop-tile:
  needs: [affine.for]
  rarely-creates: [affine]
  options: {tile-size: {min: 1}, tile-sizes: {min: 1}, cache-size: {min: 1}}
affine-loop-unroll:
  needs: [affine.for]
  may-remove: [affine]
  rarely-creates: [affine, arith]
  cases:
    # Without a factor, it is a catch-all for whatever affine loops there may be.
    - {option: unroll-factor=null, may-idle: true}
  options: {unroll-factor: {min: 1, special: {-1: full}}}
affine-loop-unroll-jam:
  needs: [affine.for]
  may-remove: [affine]
  rarely-creates: [affine, arith]
  options: {unroll-jam-factor: {min: 1}}
affine-loop-fusion: {needs: [affine.for], may-remove: [affine, memref], rarely-creates: [affine, memref, arith]}
affine-loop-coalescing: {needs: [affine.for, scf.for], rarely-creates: [affine, arith]}
affine-loop-invariant-code-motion: {needs: [affine.for], idempotent: true}
affine-loop-normalize: {needs: [affine.for, affine.parallel], may-remove: [affine], rarely-creates: [affine, arith]}
affine-parallelize: {needs: [affine.for], may-remove: [affine.for], may-create: [affine.parallel], rarely-creates: [arith]}
affine-scalrep: {needs: [affine.load, affine.store, affine.vector_load, affine.vector_store], simplifies: true}
affine-data-copy-generate:
  rarely-creates: [arith]
  cases:
    - {has: [affine], may-create: [affine, memref, arith]}
affine-pipeline-data-transfer: {needs: [affine.dma_start], rarely-creates: [affine, memref, arith]}
affine-super-vectorize:
  needs: [affine.for]
  may-remove: [affine, arith, math]
  may-create: [vector, ub.poison]
  rarely-creates: [affine, arith, vector.<general-transfer>]
  options: {virtual-vector-size: {min: 1}, test-fastest-varying: {min: 0}}
affine-simplify-structures: {kind: cleanup, needs: [affine], simplifies: true, rarely-creates: [arith]}
affine-simplify-min-max: {kind: cleanup, needs: [affine.min, affine.max, affine.apply], simplifies: true, rarely-creates: [affine.apply, arith]}
affine-raise-from-memref: {needs: [memref.load, memref.store], may-remove: [memref, arith], may-create: [affine.load, affine.store]}
affine-fold-memref-alias-ops: {kind: cleanup, needs: [affine], may-remove: [memref, affine.apply], rarely-creates: [affine, arith]}

# --- scf

convert-scf-to-cf:
  function-local: true
  removes: [scf]
  keeps: [scf.forall on tensors]
  may-create: [cf.br, cf.cond_br]
  cases:
    - {has: [scf.for, scf.while, scf.parallel, scf.forall], creates: [cf.br], may-create: [cf.<loop>, arith]}
    - {has: [scf.index_switch], may-create: [cf.switch, arith]}
    - {has: [scf on tensors], may-create: [cf on tensors]}
convert-scf-to-openmp:
  removes: [scf.parallel, scf.reduce, scf.reduce.return]
  needs: [scf.parallel]
  may-create: [omp, memref.alloca_scope, llvm]
  rarely-creates: [arith, memref, builtin.unrealized_conversion_cast]
scf-forall-to-for:
  kind: lowering
  needs: [scf.forall]
  removes: [scf.forall on buffers]
  rejects: [scf.forall on tensors]
  may-create: [scf.for, arith]
  advice: it crashes on a loop with shared outputs, so bufferize first
scf-forall-to-parallel: {kind: lowering, needs: [scf.forall], removes: [scf.forall on buffers], may-create: [scf.parallel, arith]}
scf-parallel-for-to-nested-fors: {kind: lowering, needs: [scf.parallel], may-remove: [scf.parallel], may-create: [scf.for]}
scf-for-to-while:
  removes: [scf.for]
  may-create: [scf.while, arith]
  cases:
    - {has: [scf.for on tensors], may-create: [scf.while on tensors]}
scf-for-loop-canonicalization: {kind: cleanup, needs: [scf], simplifies: true, rarely-creates: [affine.apply, arith]}
scf-for-loop-peeling: {needs: [scf.for], may-remove: [scf.for, affine], rarely-creates: [affine.apply, arith]}
scf-for-loop-range-folding: {needs: [scf.for], may-remove: [arith]}
scf-for-loop-specialization: {needs: [scf.for], rarely-creates: [scf.if, arith]}
scf-parallel-loop-fusion: {needs: [scf.parallel]}
scf-parallel-loop-specialization: {needs: [scf.parallel], rarely-creates: [scf.if, arith]}
scf-parallel-loop-tiling:
  needs: [scf.parallel]
  may-create: [arith, affine.min]
  rarely-creates: [scf.if]
  options: {parallel-loop-tile-sizes: {min: 1}}
lift-cf-to-scf: {needs: [cf], may-remove: [cf], may-create: [scf, arith], rarely-creates: [ub.poison]}
loop-invariant-code-motion: {kind: cleanup, idempotent: true}
loop-invariant-subset-hoisting: {kind: cleanup, idempotent: true}
control-flow-sink: {kind: cleanup}
async-parallel-for: {needs: [scf.parallel], unknown: true}

# --- vector

lower-vector-mask: {kind: lowering, needs: [vector.mask], may-remove: [vector], may-create: [vector], rarely-creates: [arith]}
lower-vector-multi-reduction:
  removes: [vector.multi_reduction]
  may-remove: [vector]
  may-create: [vector, arith]
  rarely-creates: [ub.poison]
convert-vector-to-scf:
  kind: lowering
  needs: [vector.transfer_read, vector.transfer_write, vector.print]
  may-remove: [vector]
  cases:
    - has: [vector.<general-transfer>, vector.print]
      removes: [vector.<general-transfer> on buffers]
      may-create: [vector, scf.for, scf.if, memref, affine.apply, arith]
      rarely-creates: [ub.poison]
