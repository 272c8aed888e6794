name: cpu
description: Any supported input to the LLVM dialect, optimized for this machine.

params:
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
  - stage: fusion
    steps:
      # Bufferization would otherwise write into the caller's tensors.
      - prepare-exports
      - lower-to: linalg
      # No further derivative follows, so the calls that mark ignored ones can go.
      - differentiate
      # Ops fuse only within a function.
      - safe-inline
      - safe-cse
      - safe-canonicalize
      # Equal slices and equal ops must be one value to count as shared.
      - safe-cse
      - rematerialize: {policy: speed}
      - safe-canonicalize
      - safe-cse
      - cpu-size-blocks:
          features: "${target.features}"
          threads: $threads
          max-peak-bytes: $max-peak-bytes
          strategy: $strategy
      # Last, because CSE would undo its private destinations.
      - cpu-fuse: {features: "${target.features}", threads: $threads}
      # After all that could merge a recomputed tensor with its original again.
      - limit-peak-heap: {strategy: $strategy}

  - stage: bufferization
    steps:
      - include: bufferize
      # Drops the copies of slices that were updated in place.
      - safe-cse
      - safe-canonicalize

  # Before code generation, which hides from which buffer an access comes.
  - stage: deallocation
    steps:
      - deallocate: {strategy: $strategy}
      - cpu-reuse-buffers

  - stage: code-generation
    steps:
      - cpu-share-kernels
      - cpu-tile-contractions: {features: "${target.features}", threads: $threads}
      - cpu-vectorize: {features: "${target.features}", threads: $threads}
      # On scalars too, so that a value is the same wherever it is recomputed.
      - cpu-expand-math: {features: "${target.features}"}
      - safe-canonicalize
      - safe-cse
      # The limit was met by a forecast of the steps since.
      - check-peak-heap

  # Whatever the steps above declined becomes plain loops.
  - stage: lowering
    steps:
      - lower-to: llvm
