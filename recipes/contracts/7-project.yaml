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
  may-remove: [linalg, tensor, arith, math]
  may-create: [linalg.generic on tensors]
  rarely-creates: [linalg on tensors, tensor, arith, math, affine.apply]
  advice: it works on tensors, so it must come before bufferization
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
    - {has: [enzyme.batch], may-create: [func.call on tensors, linalg on tensors, tensor], unknown: true}
    - {option: function, may-create: [func.func on tensors, linalg on tensors, tensor], unknown: true}
enzyme-batch:
  removes: [enzyme.batch]
  may-create: [func.call on tensors, linalg on tensors, tensor]
  unknown: true
differentiate:
  kind: lowering
  needs: [enzyme.fwddiff, enzyme.autodiff, enzyme.ignore_derivatives, func.func]
  removes: [enzyme.fwddiff, enzyme.autodiff, enzyme.ignore_derivatives]
  cases:
    - {has: [enzyme.fwddiff, enzyme.autodiff], may-create: [func.func, arith], unknown: true}
    - {option: function, may-create: [func.func, arith], unknown: true}
    - {option: keep-ignored, has: [enzyme.ignore_derivatives], may-create: [func.func, func.return, func.call]}
enzyme:
  removes: [enzyme.fwddiff, enzyme.autodiff, enzyme.ignore_derivatives]
  may-create: [func.func, arith]
  unknown: true

cpu-fuse:
  needs: [linalg on tensors]
  may-remove: [linalg, tensor, arith, math]
  may-create: [linalg on tensors]
  rarely-creates: [tensor, arith, math, affine.apply]
cpu-reuse-buffers: {needs: [memref.dealloc]}
# What these generate depends on the shapes and on the machine.
cpu-tile-contractions: {needs: [linalg on buffers], unknown: true, options: {threads: {min: 1, max: 4096}}}
cpu-vectorize: {needs: [linalg on buffers, memref.copy], unknown: true, options: {threads: {min: 1, max: 4096}}}
cpu-expand-math:
  kind: lowering
  needs: [math]
  may-remove: [math]
  may-create: [arith, math]
