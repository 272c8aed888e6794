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

target: llvm

pipeline:
  - batch: {function: $function, sizes: $sizes, shared: $shared}
  - include: llvm
    with: {strategy: $strategy}
