# What `lower-to: linalg` picks from. A step runs if the IR holds something that
# its contract needs.
description: Everything on tensors becomes linalg, tensor and scf ops that can be bufferized.

pipeline:
  - inline-flow-dispatches

  - include: parts/frontends.yaml

  # The recipe may yet take a derivative.
  - differentiate: {keep-ignored: true}
    when: {has: [enzyme.fwddiff, enzyme.autodiff, enzyme.ignore_derivatives, enzyme.custom_reverse_rule]}
  - pass: batch
    when: {has: enzyme.batch}

  - decompose-composite-ops
  - safe-elementwise-to-linalg

  # Last, because it works on linalg.generic. It leaves plain loops on buffers.
  - include: parts/sparse.yaml
