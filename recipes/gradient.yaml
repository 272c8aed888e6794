name: gradient
description: Adds grad_FUNCTION, which returns a loss and its gradients, and compiles it.

params:
  function: {description: The function to differentiate; it returns one float}
  wrt:
    description: Positions of the arguments to differentiate by; by default, all that hold floats
    default: null
  strategy:
    description: How buffers are freed
    default: liveness
    choices: [liveness, ownership, arena]
  threads:
    description: How many threads the compiled code uses; above 1, it needs OpenMP
    default: 1

target: llvm

pipeline:
  - stage: differentiation
    steps:
      # These dialects have no derivative rules.
      - include: parts/frontends.yaml
      - differentiate: {function: $function, wrt: $wrt}
  - include: cpu
    with: {strategy: $strategy, threads: $threads}
