# pipeline-run exec per-example-gradients.yaml mlp.mlir --entry batched_grad_mlp \
#     --arg random --arg random --arg random --arg random \
#     --arg random --arg random --arg random --arg random
name: per-example-gradients
description: The gradients of a loss for each example of a batch, compiled for this machine.

params:
  function:
    description: The loss of one example
    default: mlp
  weights:
    description: Positions of the arguments that all examples share, and that get gradients
    default: [1, 2, 3, 4, 5, 6]
  examples: {description: Another name for batch, default: 32}
  batch:
    description: How many examples go in at once, as a number or dynamic
    default: $examples
  remat:
    description: Whether to recompute values in order to store fewer
    default: false
  strategy:
    description: How buffers are freed
    default: liveness
    choices: [liveness, ownership, arena]

target: llvm

pipeline:
  # Adds grad_FUNCTION, which returns the loss and one gradient per weight.
  - differentiate: {function: $function, wrt: $weights}
  # Adds batched_grad_FUNCTION. The weights go in once, and their gradients come out per example.
  - batch: {function: "grad_${function}", sizes: [$batch], shared: $weights}
  - {pass: rematerialize, when: $remat}
  - include: cpu
    with: {strategy: $strategy}

tests:
  - name: each example gets its own gradient
    ir: |
      // (w . x - y)^2
      func.func @loss(%w: tensor<2xf64>, %x: tensor<2xf64>, %y: f64) -> f64 {
        %zero = arith.constant dense<0.0> : tensor<f64>
        %dot = linalg.dot ins(%w, %x : tensor<2xf64>, tensor<2xf64>) outs(%zero : tensor<f64>) -> tensor<f64>
        %guess = tensor.extract %dot[] : tensor<f64>
        %error = arith.subf %guess, %y : f64
        %loss = arith.mulf %error, %error : f64
        return %loss : f64
      }
    with: {function: loss, weights: [0], batch: 3}
    expect:
      run:
        entry: batched_grad_loss
        args: [[1, 2], [[1, 0], [0, 1], [3, 4]], [0, 5, 10]]
        results: [[1, 9, 1], [[2, 0], [0, -6], [6, 8]]]
        leaked-bytes: 0

  - name: the network frees everything
    input: mlp.mlir
    expect:
      run:
        entry: batched_grad_mlp
        args: [random, random, random, random, random, random, random, random]
        leaked-bytes: 0
