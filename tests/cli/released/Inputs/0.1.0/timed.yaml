pipeline: [canonicalize]
tests:
  - {name: folds, input: slow.mlir, expect: {ops: {arith: 0}}}
