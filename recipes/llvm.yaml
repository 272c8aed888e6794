name: llvm
description: Any supported input to the LLVM dialect, without optimizing.

params:
  strategy:
    description: How buffers are freed
    default: liveness
    choices: [liveness, ownership, arena]

target: llvm

pipeline:
  - stage: bufferization
    steps:
      # Bufferization would otherwise write into the caller's tensors.
      - prepare-exports
      - include: bufferize
  - stage: deallocation
    steps:
      - deallocate: {strategy: $strategy}
  - stage: lowering
    steps:
      - lower-to: llvm
