description: The dialects that front ends emit become linalg, tensor, scf and arith ops.

pipeline:
  - pass: serialize-async
    when: {has: async}
  - include: parts/tosa.yaml
  - pass: lower-ml-program
    when: {has: ml_program}
  - pass: lower-quant
    when: {has: quant}
  # After quant, which describes tensors of unknown rank with these ops.
  - stage: shape
    when: {has: shape}
    steps:
      - avoid-unsound-folds
      - shape-to-shape-lowering
      - convert-shape-constraints
      - convert-shape-to-std
      # Inlines each shape.assuming, whose witness is a constant by now.
      - safe-canonicalize
