name: cpu
description: Optimized code gives the results of the plain lowering, and frees all that it allocates.

params:
  threads: 1
  strategy: liveness

pipeline:
  - include: cpu
    with: {threads: $threads, strategy: $strategy}

tests:
  - name: named ops, odd types and irregular bodies
    input: ../../tests/passes/cpu/Inputs/variety.mlir
    expect:
      run: &variety
        - {entry: convolutions, args: [random, random, random], same-as-input: true, leaked-bytes: 0}
        - {entry: narrow_types, args: [random, random, random], same-as-input: true, tolerance: 0}
        - {entry: argmax, args: [random], same-as-input: true, tolerance: 0}
        - {entry: irregular, args: [random, random], same-as-input: true}
        - {entry: short_rows, args: ["random:1:23x7", random], same-as-input: true}
        - {entry: reshapes, args: [random, random], same-as-input: true, leaked-bytes: 0}
        - {entry: running_sum, args: [random], same-as-input: true}
        - {entry: narrow_counter, args: [0], results: [220]}
        - {entry: growing, args: [[1, 2], 2], results: [[1, 2, 1, 2, 1, 2]]}
        - {entry: steps, args: [random, 50], same-as-input: true, leaked-bytes: 0}

  - name: the same with threads and an arena
    input: ../../tests/passes/cpu/Inputs/variety.mlir
    with: {threads: 3, strategy: arena}
    expect:
      run: *variety

  - name: a loop's temporaries are allocated once
    input: ../../tests/passes/cpu/Inputs/variety.mlir
    expect:
      ops: {omp: 0}
      run: {entry: steps, args: [random, 1000], allocations: "<= 4"}

  - name: threads must be positive
    ir: "func.func @main() { return }"
    with: {threads: 0}
    expect:
      error: "must be at least 1, not 0"

  - name: threads share large ops
    input: ../../tests/workloads/large/attention.mlir
    with: {threads: 2}
    expect:
      ops: {omp.parallel: ">= 4"}
      run: {entry: attention, args: [random, random, random], same-as-input: true, tolerance: 1e-2}

  - name: softmax_xent
    input: ../../tests/workloads/small/softmax_xent.mlir
    expect:
      run:
        entry: softmax_xent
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
