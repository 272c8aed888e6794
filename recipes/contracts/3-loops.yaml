# Passes on linalg loops, affine, scf and vector.

# --- linalg to loops

convert-linalg-to-loops:
  function-local: true
  folds: true
  removes: [linalg on buffers]
  keeps: [linalg.softmax, linalg.pack, linalg.unpack, linalg.winograd_filter_transform,
          linalg.winograd_input_transform, linalg.winograd_output_transform]
  may-create: [scf.for, memref, memref.load, memref.store, arith]
  rarely-creates: [math, complex, affine.apply]
  advice: it skips ops on tensors, so bufferize first
  cases:
    - {has: [linalg.<computed-index> on buffers], may-create: [affine.apply]}
convert-linalg-to-parallel-loops:
  function-local: true
  folds: true
  removes: [linalg on buffers]
  keeps: [linalg.softmax, linalg.pack, linalg.unpack, linalg.winograd_filter_transform,
          linalg.winograd_input_transform, linalg.winograd_output_transform]
  may-create: [scf.parallel, memref, memref.load, memref.store, arith]
  rarely-creates: [scf.for, math, complex, affine.apply]
  advice: it skips ops on tensors, so bufferize first
  cases:
    - {has: [linalg.<computed-index> on buffers], may-create: [affine.apply]}
    - {has: [linalg.<reduction> on buffers], may-create: [scf.for, scf.parallel<nested-control-flow>]}
convert-linalg-to-affine-loops:
  function-local: true
  folds: true
  removes: [linalg on buffers]
  keeps: [linalg.softmax, linalg.pack, linalg.unpack, linalg.winograd_filter_transform,
          linalg.winograd_input_transform, linalg.winograd_output_transform]
  may-create: [affine.for, affine.load, affine.store]
  rarely-creates: [affine.apply, arith, memref, math, complex]
  advice: it skips ops on tensors, so bufferize first
  cases:
    - {has: [linalg.<computed-index> on buffers], may-create: [affine.apply]}
convert-linalg-to-std:
  kind: lowering
  needs: [linalg on buffers]
  may-remove: [linalg, arith, math]
  may-create: [func, func.call<convertible-type>, memref.cast]

# --- affine

lower-affine:
  function-local: true
  removes: [affine]
  rarely-creates: [arith]
  cases:
    - has: [affine.for, affine.if, affine.parallel, affine.apply, affine.min, affine.max, affine.delinearize_index,
            affine.linearize_index]
      may-create: [arith]
    - {has: [affine.for], creates: [scf.for]}
    - {has: [affine.if], may-create: [scf.if]}
    - {has: [affine.parallel], may-create: [scf.parallel]}
    - {has: [affine.parallel<nested-control-flow>], may-create: [scf.parallel<nested-control-flow>]}
    - {has: [affine.load, affine.store, affine.prefetch, affine.dma_start], may-create: [memref, memref.load, memref.store]}
    - {has: [affine.vector_load, affine.vector_store], may-create: [vector.load, vector.store, vector.load<convertible-type>]}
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
  hazards:
    tiling-reverses-dependence:
      has: [affine.for]
      trigger: diagonal-dependence
      effect: tiles across a dependence that goes forwards in one loop and backwards in another
      report: https://github.com/llvm/llvm-project/pull/192858
affine-loop-unroll:
  needs: [affine.for]
  rarely-removes: [affine]
  rarely-creates: [affine, arith]
  cases:
    - {option: unroll-factor=-1, may-remove: [affine.for]}
  options: {unroll-factor: {min: 1, special: {-1: full}}}
affine-loop-unroll-jam:
  needs: [affine.for]
  rarely-removes: [affine]
  rarely-creates: [affine, arith]
  options: {unroll-jam-factor: {min: 1}}
affine-loop-fusion:
  needs: [affine.for]
  rarely-removes: [affine, memref]
  rarely-creates: [affine, memref, arith]
  hazards:
    fusion-misses-alias:
      has: [affine.for]
      trigger: second-handle
      effect: takes two handles of one global for different buffers, and moves a write past a read
      report: https://github.com/llvm/llvm-project/issues/216535
    fusion-overtakes-read:
      has: [affine.for]
      trigger: write-after-read
      effect: lets a later loop overwrite what an earlier one has yet to read
      report: https://github.com/llvm/llvm-project/issues/212032
    fusion-reorders-padding:
      has: [memref.subview]
      trigger: padding
      effect: moves the loop that fills a padded tensor past the copy into it
      report: https://github.com/llvm/llvm-project/issues/218696
affine-loop-coalescing:
  needs: [affine.for, scf.for]
  may-create: [affine.apply]
  rarely-creates: [affine, arith]
  hazards:
    coalescing-runs-empty-loops:
      has: [scf.for]
      trigger: reversible-nest
      effect: runs the body of two nested loops whose bounds are both reversed
      report: https://github.com/llvm/llvm-project/issues/223231
    coalescing-merges-iter-args:
      has: [scf.for]
      trigger: outer-iter-arg
      effect: takes an outer loop's carried value for the inner loop's
      report: https://github.com/llvm/llvm-project/issues/216289
affine-loop-invariant-code-motion:
  needs: [affine.for]
  idempotent: true
  hazards:
    hoisting-stores-early:
      has: [affine.for]
      trigger: invariant-store
      effect: hoists a store out of a loop that may run no trip
      report: https://github.com/llvm/llvm-project/issues/128273
    hoisting-breaks-region:
      has: [affine.for]
      trigger: captured-loop-value
      effect: hoists an op whose region uses a value of the loop
      report: https://github.com/llvm/llvm-project/issues/216545
affine-loop-normalize: {needs: [affine.for, affine.parallel], rarely-removes: [affine], rarely-creates: [affine, arith]}
affine-parallelize: {needs: [affine.for], rarely-removes: [affine.for], may-create: [affine.parallel], rarely-creates: [arith]}
affine-scalrep: {needs: [affine.load, affine.store, affine.vector_load, affine.vector_store], simplifies: true}
affine-data-copy-generate:
  rarely-creates: [arith]
  cases:
    - {has: [affine], may-create: [affine, memref, arith]}
  hazards:
    copy-misses-plain-access:
      has: [affine.for]
      trigger: mixed-access
      effect: copies back a buffer that it never filled, if a loop also uses memref.load or memref.store on it
      report: https://github.com/llvm/llvm-project/issues/217538
    copy-clobbers-gaps:
      has: [affine.for]
      trigger: strided-store
      effect: overwrites the elements that a strided store skips
      report: https://github.com/llvm/llvm-project/issues/54994
affine-pipeline-data-transfer: {needs: [affine.dma_start], rarely-creates: [affine, memref, arith]}
affine-super-vectorize:
  needs: [affine.for]
  rarely-removes: [affine, arith, math]
  rarely-creates: [affine, arith, vector, vector.transfer_read<general-transfer>, ub.poison]
  cases:
    - option: virtual-vector-size
      may-create: [vector.transfer_read, vector.transfer_write, vector.transfer_read<convertible-type>, ub.poison]
  options: {virtual-vector-size: {min: 1}, test-fastest-varying: {min: 0}}
affine-simplify-structures: {kind: cleanup, needs: [affine], simplifies: true, rarely-creates: [arith]}
affine-simplify-min-max: {kind: cleanup, needs: [affine.min, affine.max, affine.apply], simplifies: true, rarely-creates: [affine.apply, arith]}
affine-raise-from-memref:
  needs: [memref.load, memref.store]
  rarely-removes: [memref, arith]
  rarely-creates: [affine.load, affine.store]
affine-fold-memref-alias-ops:
  kind: cleanup
  needs: [affine]
  folds: true
  may-remove: [memref.subview, memref.expand_shape, memref.collapse_shape, affine.apply]
  rarely-removes: [memref]
  rarely-creates: [affine, arith]

# --- scf

convert-scf-to-cf:
  function-local: true
  removes: [scf]
  keeps: [scf.forall on tensors]
  may-create: [cf.br, cf.cond_br]
  rarely-creates: [arith]
  cases:
    - {has: [scf.for, scf.parallel, scf.forall], creates: [cf.br], may-create: [cf.<loop>, arith]}
    - {has: [scf.while], creates: [cf.br], may-create: [cf.<loop>]}
    - {has: [scf.index_switch], may-create: [cf.switch, arith]}
    - {has: [scf on tensors], may-create: [cf on tensors]}
    # A scope holds one block, which this pass would split.
    - {has: [scf], rejects: [memref.alloca_scope<nested-control-flow>]}
convert-scf-to-openmp:
  removes: [scf.parallel, scf.reduce, scf.reduce.return]
  needs: [scf.parallel]
  may-create: [omp, omp.wsloop, omp.wsloop<convertible-type>, memref.alloca_scope, llvm]
  rarely-creates: [arith, memref, builtin.unrealized_conversion_cast]
  cases:
    - {has: [scf.parallel<nested-control-flow>], may-create: [memref.alloca_scope<nested-control-flow>]}
scf-forall-to-for:
  kind: lowering
  needs: [scf.forall]
  removes: [scf.forall on buffers]
  rejects: [scf.forall on tensors]
  may-create: [scf.for, arith]
  advice: it crashes on a loop with shared outputs, so bufferize first
scf-forall-to-parallel:
  kind: lowering
  needs: [scf.forall]
  removes: [scf.forall on buffers]
  may-create: [scf.parallel, arith]
  cases:
    - {has: [scf.forall<nested-control-flow>], may-create: [scf.parallel<nested-control-flow>]}
scf-parallel-for-to-nested-fors: {kind: lowering, needs: [scf.parallel], may-remove: [scf.parallel], may-create: [scf.for]}
scf-for-to-while:
  removes: [scf.for]
  folds: true
  may-create: [scf.while, arith]
  cases:
    - {has: [scf.for on tensors], may-create: [scf.while on tensors]}
scf-for-loop-canonicalization: {kind: cleanup, needs: [scf], simplifies: true, rarely-creates: [affine.apply, arith]}
scf-for-loop-peeling: {needs: [scf.for], simplifies: true, may-remove: [affine.min, affine.max], rarely-creates: [affine.apply, arith]}
scf-for-loop-range-folding:
  needs: [scf.for]
  rarely-removes: [arith]
  hazards:
    range-folding-negative-factor:
      has: [scf.for]
      trigger: scaled-induction-variable
      effect: folds a factor into a loop's bounds and step, even if it is zero or negative
      report: https://github.com/llvm/llvm-project/issues/56235
scf-for-loop-specialization: {needs: [scf.for], rarely-creates: [scf.if, arith]}
test-scf-parallel-loop-collapsing: {needs: [scf.parallel], may-create: [arith], rarely-creates: [affine]}
scf-parallel-loop-fusion: {needs: [scf.parallel]}
scf-parallel-loop-specialization: {needs: [scf.parallel], rarely-creates: [scf.if, arith]}
scf-parallel-loop-tiling:
  needs: [scf.parallel]
  may-create: [arith]
  rarely-creates: [scf.if, affine.min]
  cases:
    - {option: no-min-max-bounds=false, may-create: [affine.min]}
  options: {parallel-loop-tile-sizes: {min: 1}}
  hazards:
    tiling-skips-negative-indices:
      has: [scf.parallel]
      option: no-min-max-bounds=true
      trigger: negative-start
      effect: guards each tile with an unsigned comparison, which skips negative indices
      report: https://github.com/llvm/llvm-project/issues/223233
lift-cf-to-scf: {needs: [cf], may-remove: [cf], may-create: [scf, arith], rarely-creates: [ub.poison]}
loop-invariant-code-motion:
  kind: cleanup
  idempotent: true
  hazards:
    hoisting-divides-by-zero:
      has: [arith.remui, arith.remsi]
      trigger: invariant-remainder
      effect: hoists a remainder out of a loop that may run no trip, where its divisor may be zero
      report: https://github.com/llvm/llvm-project/pull/188263
loop-invariant-subset-hoisting: {kind: cleanup, idempotent: true}
control-flow-sink: {kind: cleanup}
async-parallel-for:
  needs: [scf.parallel]
  folds: true
  # A loop with reductions stays.
  may-remove: [scf.parallel]
  may-create: [async.execute, async.await_all, async.create_group, async.add_to_group, func.func, func.call,
               func.func<convertible-type>, scf.for, scf.if, arith]
  rarely-creates: [async, scf]

# --- vector

lower-vector-mask:
  kind: lowering
  needs: [vector.mask]
  folds: true
  removes: [vector.mask<masked-transfer>]
  may-remove: [vector.mask]
  rarely-removes: [vector]
  rarely-creates: [vector, arith]
lower-vector-multi-reduction:
  removes: [vector.multi_reduction]
  folds: true
  rarely-removes: [vector]
  may-create: [vector, vector.transpose, arith]
  rarely-creates: [ub.poison]
lower-vector-to-from-elements-to-shuffle-tree:
  kind: lowering
  needs: [vector.from_elements]
  folds: true
  may-remove: [vector.from_elements, vector.to_elements]
  rarely-creates: [vector.shuffle, ub.poison]
convert-vector-to-scf:
  kind: lowering
  needs: [vector.transfer_read, vector.transfer_write, vector.print]
  folds: true
  removes: [vector.<general-transfer> on buffers, vector.print<of-vector>]
  rarely-removes: [vector]
  cases:
    - has: [vector.<general-transfer> on buffers]
      may-create: [vector, vector.transfer_read<convertible-type>]
      rarely-creates: [scf, memref, affine.apply, arith, ub.poison]
    - {has: [vector.<general-transfer> on buffers], option: full-unroll=false, may-create: [scf.for, memref, arith]}
    - {has: [vector.<computed-index> on buffers], may-create: [affine.apply]}
    - has: [vector.<general-transfer> on tensors]
      option: lower-tensors=true
      may-remove: [vector.<general-transfer>]
      rarely-creates: [vector, vector on tensors, scf, scf on tensors, memref, tensor, affine.apply, arith, ub.poison]
    - has: [vector.print<of-vector>]
      may-create: [vector.extract, vector.extract<convertible-type>, scf.for, scf.if, arith]
      rarely-creates: [vector]
    - {has: [vector.print<n-d>], may-create: [vector.shape_cast<n-d>]}
