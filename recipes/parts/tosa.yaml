description: TOSA becomes linalg, tensor, scf and arith ops.

pipeline:
  - stage: tosa
    when: {has: tosa}
    steps:
      - avoid-unsound-folds
      - tosa-to-mlprogram
      - prepare-tosa
      - tosa-to-scf
      - tosa-optional-decompositions
      - tosa-make-broadcastable
      - tosa-to-linalg-named
      - tosa-to-linalg
      - tosa-to-arith: {include-apply-rescale: true}
      - tosa-to-tensor
