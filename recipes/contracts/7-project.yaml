# The project's own passes. `deallocate` and the helpers of `lower-to` stand with
# upstream's passes of their kind.

prepare-exports: {kind: cleanup, needs: [func.func]}
record-signatures: {kind: cleanup, needs: [func.func], idempotent: true}
inline-flow-dispatches:
  removes: [flow.dispatch.region, flow.return]
  needs: [flow.dispatch.region]

rematerialize:
  options: {within: {names: op}}
  needs: [linalg on tensors]
  may-remove: [tensor]
  rarely-removes: [linalg, arith, math]
  may-create: [linalg.generic on tensors]
  rarely-creates: [linalg on tensors, tensor, arith, math, affine.apply]
  advice: it works on tensors, so it must come before bufferization
limit-peak-heap: {kind: cleanup, needs: [func.func], rarely-removes: [tensor, linalg, arith, math]}
check-peak-heap: {kind: cleanup, needs: [func.func], idempotent: true}
iree-preprocessing-rematerialize-parallel-ops:
  needs: [flow.dispatch.region]
  may-remove: [linalg, tensor, arith, math]
  may-create: [linalg.generic on tensors]
  rarely-creates: [linalg on tensors, tensor, arith, math, affine.apply]

# What these make depends on the functions that they are applied to.
batch:
  kind: lowering
  needs: [enzyme.batch, func.func]
  removes: [enzyme.batch]
  cases:
    - {has: [enzyme.batch], acts-as: [enzyme-batch]}
    - option: function
      may-create: [func.func on tensors, linalg on tensors, tensor]
      rarely-creates: [func, func on tensors, arith, arith on tensors, math, math on tensors, complex on tensors, scf,
                       scf on tensors, cf, cf on tensors, affine.apply, memref, bufferization on tensors, ub, ub on tensors]
enzyme-batch:
  removes: [enzyme.batch]
  may-create: [func.call on tensors, func.func on tensors, linalg on tensors, tensor]
  rarely-creates: [func, func on tensors, arith, arith on tensors, math, math on tensors, complex on tensors, scf,
                   scf on tensors, cf, cf on tensors, affine.apply, memref, bufferization on tensors, ub, ub on tensors]
differentiate:
  kind: lowering
  needs: [enzyme.fwddiff, enzyme.autodiff, enzyme.ignore_derivatives, enzyme.custom_reverse_rule, func.func]
  removes: [enzyme.fwddiff, enzyme.autodiff, enzyme.ignore_derivatives, enzyme.custom_reverse_rule,
            enzyme.custom_reverse_rule.augmented_primal, enzyme.custom_reverse_rule.reverse,
            enzyme.yield, enzyme.init, enzyme.push, enzyme.pop]
  cases:
    - {has: [enzyme.fwddiff, enzyme.autodiff], acts-as: [enzyme-wrap]}
    - {option: function, acts-as: [enzyme-wrap]}
    - {option: keep-ignored, has: [enzyme.ignore_derivatives], may-create: [func.func, func.return, func.call]}
enzyme:
  removes: [enzyme.fwddiff, enzyme.autodiff, enzyme.ignore_derivatives, enzyme.custom_reverse_rule,
            enzyme.custom_reverse_rule.augmented_primal, enzyme.custom_reverse_rule.reverse,
            enzyme.yield, enzyme.init, enzyme.push, enzyme.pop]
  acts-as: [enzyme-wrap]
# The function stays, and its derivative is of the same dialects, but for tapes and sums.
enzyme-wrap:
  kind: lowering
  needs: [func.func]
  may-create: [func.func, arith]
  rarely-creates: [func, math, complex, scf, cf, memref, linalg on buffers, affine.apply, ub, llvm]
  cases:
    - has: [tensors, scf, affine, cf]
      rarely-creates: [func on tensors, arith on tensors, math on tensors, linalg on tensors, tensor, scf on tensors,
                       cf on tensors, bufferization on tensors]

cpu-size-blocks: {kind: cleanup, needs: [func.func], options: {threads: {min: 1, max: 4096}}}
cpu-fuse:
  needs: [linalg on tensors]
  may-remove: [tensor]
  rarely-removes: [linalg, arith, math]
  may-create: [linalg on tensors]
  rarely-creates: [tensor, arith, math, affine.apply, scf.for, scf.yield]
  options: {threads: {min: 1, max: 4096}}
cpu-reuse-buffers: {needs: [memref.dealloc]}
cpu-share-kernels: {needs: [linalg on buffers], rarely-creates: [func]}
# What these generate depends on the shapes and on the machine.
cpu-tile-contractions:
  needs: [linalg on buffers]
  may-remove: [linalg]
  rarely-removes: [arith, math, memref]
  rarely-creates: [linalg, vector, scf, memref, arith, math, affine.apply, func, omp, llvm, ub]
  cases:
    - {has: [linalg.matmul, linalg.batch_matmul], may-create: [vector, scf.for, arith]}
  options: {threads: {min: 1, max: 4096}}
cpu-vectorize:
  needs: [linalg on buffers, memref.copy]
  may-remove: [linalg, memref.copy]
  rarely-removes: [arith, math, memref]
  may-create: [vector, scf.for, arith]
  rarely-creates: [scf, memref, math, affine.apply, omp, llvm, ub]
  options: {threads: {min: 1, max: 4096}}
cpu-expand-math:
  kind: lowering
  needs: [math]
  may-remove: [math]
  may-create: [arith, math]
  rarely-creates: [scf.if, scf.for, scf.yield, vector.reduction, vector.extract, vector.insert]

safe-canonicalize: {kind: cleanup, function-local: true, idempotent: true, acts-as: [canonicalize]}
safe-cse: {kind: cleanup, function-local: true, idempotent: true, folds: true}
safe-inline:
  kind: cleanup
  simplifies: true
  rarely-creates: [cf]

# --- what the built-in recipes use in place of upstream's passes, or ahead of them
safe-elementwise-to-linalg:
  kind: lowering
  function-local: true
  needs: [arith on tensors, math on tensors, complex on tensors]
  acts-as: [convert-elementwise-to-linalg]
bufferize-tensors:
  kind: lowering
  needs: [tensors]
  removes: [tensor, bufferization.alloc_tensor, bufferization.materialize_in_destination,
            bufferization.dealloc_tensor, bufferization.to_tensor, bufferization.to_buffer,
            arith.constant on tensors, ub.poison on tensors]
  bufferizes: [linalg, scf, affine, vector, arith.select, func, cf]
  rejects: [tosa, linalg.pack on tensors, linalg.unpack on tensors, tensor.bitcast, tensor.gather, tensor.scatter]
  may-remove: [vector.mask, vector.yield]
  may-create: [memref, memref.alloc, memref.copy]
  rarely-creates: [arith, memref.cast, memref.dealloc, memref.expand_shape, memref.collapse_shape]
  advice: some ops on tensors have no form on buffers, and `lower-to` with `linalg` rewrites those
  cases:
    - has: [tensor.extract_slice, tensor.insert_slice, tensor.parallel_insert_slice, tensor.pad, tensor.concat]
      may-create: [memref.subview]
    - {has: [tensor.expand_shape], may-create: [memref.expand_shape]}
    - {has: [tensor.collapse_shape], may-create: [memref.collapse_shape]}
    - {has: [tensor.reshape], may-create: [memref.reshape]}
    - {has: [tensor.generate, tensor.pad, tensor.splat], may-create: [linalg on buffers]}
avoid-unsound-folds:
  kind: lowering
  function-local: true
  needs: [complex, arith.trunci, index.ceildivs, index.floordivs, tosa.add, tosa.mul, tosa.negate, tosa.sub]
  removes: [index.ceildivs, index.floordivs]
  may-remove: [complex, tosa.add, tosa.mul, tosa.negate, tosa.sub]
  cases:
    - {has: [index], may-create: [arith]}
    - {has: [complex], may-create: [complex.create, complex.re, complex.im, arith], rarely-creates: [math]}
    - {has: [tosa.add, tosa.mul, tosa.negate, tosa.sub], may-create: [linalg on tensors, tensor, arith], rarely-creates: [scf on tensors, index]}
safe-lower-affine: {kind: lowering, function-local: true, needs: [affine], acts-as: [lower-affine]}
lower-scf:
  function-local: true
  removes: [scf]
  keeps: [scf.forall on tensors]
  may-create: [cf.br, cf.cond_br]
  rarely-creates: [arith]
  cases:
    - {has: [scf.for, scf.while, scf.parallel, scf.forall], creates: [cf.br], may-create: [cf.<loop>, arith]}
    - {has: [scf.index_switch], may-create: [cf.switch, arith]}
    - {has: [scf on tensors], may-create: [cf on tensors]}
expand-views:
  function-local: true
  removes: [memref.subview, memref.expand_shape, memref.collapse_shape]
  may-create: [memref, arith]
legalize-for-llvm:
  kind: lowering
  removes: [scf.index_switch, vector.scan, math.log1p, math.expm1]
  # It also checks the data layout, whatever the IR holds.
  needs: [func, arith, math, memref, scf, vector]
  cases:
    - {has: [scf.for, math.ipowi, math.fpowi], may-create: [arith]}
    - {has: [arith, math], rarely-creates: [arith, math.absf]}
    - {has: [scf.index_switch], may-create: [scf.execute_region, cf.switch, arith]}
    - {has: [math.log1p, math.expm1], may-create: [func.func, func.call], rarely-creates: [arith, vector]}
    - {has: [math.<of-vector>], rarely-creates: [vector.shape_cast, vector.shape_cast<n-d>]}
    - {has: [vector.mask], may-remove: [vector.mask, vector.yield]}
    - {has: [vector.scan], may-create: [vector, arith]}
    - {has: [vector], rarely-creates: [vector, vector.<general-transfer>, arith, ub.poison]}
    - {has: [memref], rarely-creates: [memref, arith]}
    - {has: [memref.generic_atomic_rmw], rarely-creates: [builtin.unrealized_conversion_cast]}
release-stack-in-loops:
  kind: lowering
  needs: [buffers]
  rarely-creates: [llvm]

serialize-async:
  kind: lowering
  needs: [async]
  removes: [async.execute, async.yield, async.await, async.await_all, async.create_group, async.add_to_group,
            async.func, async.call, async.return]
  rarely-creates: [async]
  may-create: [arith.constant]
  cases:
    - {has: [async.func], may-create: [func]}
    - {has: [tensors], rarely-creates: [func on tensors]}
prepare-tosa:
  kind: lowering
  needs: [tosa.cond_if, tosa.while_loop, tosa.argmax, tosa.max_pool2d, tosa.reduce_max, tosa.reduce_min, tosa.resize]
  may-remove: [tosa.argmax, tosa.max_pool2d, tosa.reduce_max, tosa.reduce_min, tosa.resize]
  rarely-creates: [tensor, linalg on tensors, arith, tosa.const_shape, tosa.resize]
lower-ml-program:
  removes: [ml_program]
  may-create: [arith.constant on tensors, arith.constant, memref, bufferization.to_tensor on tensors,
               bufferization.materialize_in_destination on tensors]
  cases:
    - {has: [ml_program.func], may-create: [func, func on tensors]}
lower-quant:
  removes: [quant]
  may-create: [arith]
  cases:
    - {has: [quant on tensors], may-create: [arith on tensors, tensor, linalg on tensors], rarely-creates: [shape, shape on tensors]}
prepare-sparse:
  kind: cleanup
  needs: [linalg on tensors, sparse_tensor.new]
  rarely-creates: [bufferization.alloc_tensor on tensors, linalg.fill on tensors, arith.constant]
erase-transform-schedule: {removes: [transform, pdl], may-remove: [builtin.module]}
test-transform-dialect-erase-schedule: {removes: [transform, pdl], may-remove: [builtin.module]}
