name: gradient
description: Adds grad_FUNCTION, which returns a loss and its gradients, and compiles it.

params:
  function: {description: The function to differentiate; one of its results is the loss}
  wrt:
    description: Positions of the arguments to differentiate by; by default, all that hold floats
    default: null
  loss:
    description: The position of the result to differentiate
    default: 0
  checkpoint:
    description: How many states a loop keeps in place of its tape, as none, sqrt or a number
    default: none
  strategy:
    description: How buffers are freed
    default: liveness
    choices: [liveness, ownership, arena]
  threads:
    description: How many threads the compiled code uses; above 1, it needs OpenMP
    default: 1
  max-peak-bytes:
    description: The most heap that a call may use, as in 64 MiB; tensors are recomputed to fit
    default: null

target: llvm

pipeline:
  - stage: differentiation
    steps:
      # These dialects have no derivative rules.
      - include: parts/frontends.yaml
      - differentiate:
          function: $function
          wrt: $wrt
          loss: $loss
          checkpoint: $checkpoint
          max-peak-bytes: $max-peak-bytes
  - include: cpu
    with: {strategy: $strategy, threads: $threads, max-peak-bytes: $max-peak-bytes}
