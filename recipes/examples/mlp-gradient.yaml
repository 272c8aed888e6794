target: llvm                        # all that the output may hold
pipeline:
  - differentiate: {function: mlp}  # adds @grad_mlp
  - stage: memory
    steps:
      - rematerialize
      - include: bufferize
      - deallocate: {strategy: arena}
  - lower-to: llvm                  # picks the passes that this IR needs
