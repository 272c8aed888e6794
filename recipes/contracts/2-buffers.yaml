# Passes on buffers: deallocation, placement, and the lowering of memref ops.

deallocate:
  kind: cleanup
  role: deallocation
  needs: [buffers]
  waits-for: [tensors]
  may-remove: [bufferization.clone, memref.realloc, memref.dealloc, func.<borrowed-result>]
  rarely-removes: [memref]
  may-create: [memref.dealloc]
  rarely-creates: [memref, arith, scf.if, cf, func]
  advice: deallocation frees buffers, so it follows bufferization; of its strategies, `liveness` and `arena` take any control flow
  cases:
    - option: strategy=ownership
      rejects: [cf.<loop>]
      may-remove: [bufferization]
      may-create: [scf.if, arith]
      rarely-creates: [scf, bufferization.clone]
buffer-deallocation-pipeline:
  kind: cleanup
  function-local: true
  separable:
    only: [affine, arith, bufferization, cf, complex, func, index, linalg, math, memref, scf, ub, vector]
    options: [private-function-dynamic-ownership]
    declares: [dealloc_helper]
    declarations-suffice: true
  role: deallocation
  once: true
  simplifies: true
  needs: [buffers]
  waits-for: [tensors]
  rejects: [cf.<loop>]
  acts-as: [canonicalize]
  removes: [memref.realloc]
  may-create: [memref.dealloc]
  rarely-creates: [memref, arith, scf, func, cf, bufferization.clone]
  advice: upstream's deallocation needs buffers and structured loops; `deallocate` also takes loops of branches
  cases:
    - {has: [memref.realloc], may-create: [memref.subview, arith]}
    # The caller frees each result, so it must get a copy.
    - {has: [func.return<borrowed-result> on buffers], may-create: [bufferization.clone]}
ownership-based-buffer-deallocation:
  kind: cleanup
  role: deallocation
  once: true
  needs: [buffers]
  waits-for: [tensors]
  rejects: [cf.<loop>]
  may-create: [memref, arith]
  rarely-creates: [scf.if, cf, bufferization.clone, bufferization.dealloc on buffers]
  advice: upstream's deallocation needs buffers and structured loops; `deallocate` also takes loops of branches
  cases:
    - {has: [memref.alloc], may-create: [bufferization.dealloc on buffers]}
    - {has: [func.return<borrowed-result> on buffers], may-create: [bufferization.clone]}
buffer-deallocation-simplification:
  kind: cleanup
  function-local: true
  simplifies: true
  rarely-creates: [arith, memref]
bufferization-lower-deallocations:
  removes: [bufferization.dealloc]
  may-create: [memref.dealloc, scf.if, arith]
  rarely-creates: [memref, scf, func]
convert-bufferization-to-memref:
  removes: [bufferization.clone, bufferization.dealloc]
  may-create: [memref, memref.copy]
  rarely-creates: [arith]
  cases:
    - {has: [bufferization.dealloc], may-create: [scf.if, arith], rarely-creates: [scf, func]}
optimize-allocation-liveness: {needs: [memref.dealloc]}
buffer-hoisting: {needs: [memref.alloc, memref.alloca], idempotent: true}
buffer-loop-hoisting: {needs: [memref.alloc, memref.alloca], idempotent: true}
promote-buffers-to-stack:
  needs: [memref.alloc]
  idempotent: true
  may-remove: [memref.alloc]
  may-create: [memref.alloca]
buffer-results-to-out-params:
  needs: [buffers]
  may-remove: [func.<borrowed-result>]
  rarely-removes: [memref]
  rarely-creates: [memref, arith]
drop-equivalent-buffer-results:
  kind: cleanup
  needs: [buffers]
  may-remove: [func.<borrowed-result>]
  rarely-removes: [func]
  rarely-creates: [memref.cast, func]

expand-realloc:
  removes: [memref.realloc]
  may-create: [memref, memref.alloc, memref.copy, memref.subview, scf.if, arith]
expand-strided-copies:
  kind: lowering
  needs: [memref.copy]
  may-remove: [memref.copy]
  may-create: [linalg.generic on buffers]
inline-alloca-scopes:
  removes: [memref.alloca_scope, memref.alloca_scope.return]
  needs: [memref.alloca_scope]
  may-create: [llvm]
expand-strided-metadata:
  function-local: true
  folds: true
  removes: [memref.subview, memref.expand_shape, memref.collapse_shape]
  needs: [memref.subview, memref.expand_shape, memref.collapse_shape, memref.extract_strided_metadata]
  may-remove: [memref.extract_strided_metadata]
  may-create: [memref]
  rarely-creates: [arith, affine.apply, affine.min]
  cases:
    - {has: [memref.<computed-layout>], may-create: [affine.apply]}
memref-expand:
  kind: lowering
  needs: [memref.reshape, memref.atomic_rmw]
  may-remove: [memref.reshape, memref.atomic_rmw]
  may-create: [memref, arith]
fold-memref-alias-ops:
  kind: cleanup
  folds: true
  needs: [memref.subview, memref.expand_shape, memref.collapse_shape]
  may-remove: [memref.subview, memref.expand_shape, memref.collapse_shape]
  keeps: [memref.<escaping>]
  rarely-creates: [affine, arith]
  cases:
    - {has: [memref.<computed-layout>], may-create: [affine.apply]}
    # It folds views into plain loads and stores only.
    - {has: [linalg on buffers, affine.load, affine.store], keeps: [memref]}
flatten-memref:
  kind: cleanup
  needs: [buffers]
  simplifies: true
  may-create: [memref]
  rarely-creates: [affine.apply, arith]
normalize-memrefs:
  kind: lowering
  needs: [memref]
  may-remove: [memref.<non-strided-layout>]
  rarely-creates: [affine.apply, arith]
memref-emulate-wide-int:
  kind: lowering
  acts-as: [arith-emulate-wide-int]
  rarely-creates: [memref]
  options: {widest-int-supported: {power-of-two: true, min: 2}}
bubble-down-memory-space-casts: {kind: cleanup, needs: [memref.memory_space_cast], simplifies: true}
mem2reg: {kind: cleanup, simplifies: true, rarely-creates: [arith, ub, llvm]}
sroa: {kind: cleanup, simplifies: true, rarely-creates: [arith]}
generate-runtime-verification:
  kind: cleanup
  may-create: [cf.assert, arith]
  rarely-creates: [memref, tensor, affine, scf, index]
