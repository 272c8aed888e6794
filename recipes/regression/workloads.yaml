name: workloads
description: >
  The small workloads give the same values after the `llvm` recipe as before it, and free all
  that they allocate.

pipeline:
  - include: llvm

tests:
  - name: attention
    input: ../../tests/workloads/small/attention.mlir
    expect:
      run:
        entry: attention
        args: [random, random, random]
        same-as-input: true
        leaked-bytes: 0
  - name: conv
    input: ../../tests/workloads/small/conv.mlir
    expect:
      run:
        entry: conv
        args: [random, random]
        same-as-input: true
        leaked-bytes: 0
  - name: gmm
    input: ../../tests/workloads/small/gmm.mlir
    expect:
      run:
        entry: gmm
        args: [random, random, random, random]
        same-as-input: true
        leaked-bytes: 0
  - name: heat
    input: ../../tests/workloads/small/heat.mlir
    expect:
      run:
        entry: heat
        args: [random, random]
        same-as-input: true
        leaked-bytes: 0
  - name: mlp
    input: ../../tests/workloads/small/mlp.mlir
    expect:
      run:
        entry: mlp
        args: [random, random, random, random, random, random, random, random]
        same-as-input: true
        leaked-bytes: 0
  - name: softmax_xent
    input: ../../tests/workloads/small/softmax_xent.mlir
    expect:
      run:
        entry: softmax_xent
        args: [random, random]
        same-as-input: true
        leaked-bytes: 0
