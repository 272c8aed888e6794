pipeline:
  - include: part.yaml

tests:
  - name: folds the sum
    input: sum.mlir
    expect:
      ops: {arith.addi: 0}
