name: batched
description: Adds a form of a function that handles many inputs at once, and compiles it.

params:
  function:
    description: The function to batch; the new one is batched_FUNCTION
  sizes:
    description: The size of each batch axis, as a number or dynamic
  shared:
    description: Positions of the arguments that are the same for all lanes
    default: null
  strategy:
    description: How buffers are freed
    default: liveness
    choices: [liveness, ownership, arena]
  threads:
    description: How many threads share a large op. Above 1, the code needs OpenMP
    default: 1
  max-peak-bytes:
    description: The most heap that a call may use, as in 64 MiB; tensors are recomputed to fit
    default: null

target: llvm

pipeline:
  # Ops of tosa, flow and enzyme batch better as what they become.
  - lower-to: linalg
  - batch: {function: $function, sizes: $sizes, shared: $shared}
  - include: cpu
    with: {strategy: $strategy, threads: $threads, max-peak-bytes: $max-peak-bytes}
