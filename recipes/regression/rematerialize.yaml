name: rematerialize
description: Recomputing removes temporaries and changes no value.

params:
  fuse: true

pipeline:
  - pass: rematerialize
    when: $fuse
  - include: llvm

tests:
  # The result takes 64 KiB, and so do the exponentials.
  - name: softmax stores its exponentials without the pass
    input: ../../tests/passes/rematerialize/Inputs/softmax.mlir
    with: {fuse: false}
    expect:
      run: {entry: softmax, args: [random], peak-bytes: ">= 128 KiB"}

  - name: softmax holds only its result and two rows with it
    input: ../../tests/passes/rematerialize/Inputs/softmax.mlir
    expect:
      run: {entry: softmax, args: [random], same-as-input: true, peak-bytes: "<= 65 KiB"}

  - name: a dispatch region is lowered by inlining
    ir: |
      func.func @main(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
        %r = flow.dispatch.region[%n] -> (tensor<?xf32>{%n}) {
          %e = tensor.empty(%n) : tensor<?xf32>
          %a = linalg.negf ins(%x : tensor<?xf32>) outs(%e : tensor<?xf32>) -> tensor<?xf32>
          %b = linalg.square ins(%a : tensor<?xf32>) outs(%e : tensor<?xf32>) -> tensor<?xf32>
          flow.return %b : tensor<?xf32>
        }
        return %r : tensor<?xf32>
      }
    expect:
      run: {args: [[1, 2, 3], 3], results: [[1, 4, 9]], allocations: 1}

  - name: softmax_xent
    input: ../../tests/workloads/small/softmax_xent.mlir
    expect:
      run:
        entry: softmax_xent
        args: [random, random]
        same-as-input: true
        tolerance: 0
        leaked-bytes: 0

  - name: mlp
    input: ../../tests/workloads/small/mlp.mlir
    expect:
      run:
        entry: mlp
        args: [random, random, random, random, random, random, random, random]
        same-as-input: true
        tolerance: 0
        leaked-bytes: 0

  - name: attention
    input: ../../tests/workloads/small/attention.mlir
    expect:
      run:
        entry: attention
        args: [random, random, random]
        same-as-input: true
        tolerance: 0
        leaked-bytes: 0

  - name: conv
    input: ../../tests/workloads/small/conv.mlir
    expect:
      run:
        entry: conv
        args: [random, random]
        same-as-input: true
        tolerance: 0
        leaked-bytes: 0

  - name: gmm
    input: ../../tests/workloads/small/gmm.mlir
    expect:
      run:
        entry: gmm
        args: [random, random, random, random]
        same-as-input: true
        tolerance: 0
        leaked-bytes: 0

  - name: heat
    input: ../../tests/workloads/small/heat.mlir
    expect:
      run:
        entry: heat
        args: [random, random]
        same-as-input: true
        tolerance: 0
        leaked-bytes: 0
