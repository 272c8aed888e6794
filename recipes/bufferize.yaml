name: bufferize
description: Tensors to buffers, function boundaries included. Nothing is deallocated.

pipeline:
  # Many ops on tensors have no form on buffers.
  - lower-to: linalg
  - prepare-bufferization
  - one-shot-bufferize:
      bufferize-function-boundaries: true
      # Callers pass row-major buffers.
      function-boundary-type-conversion: identity-layout-map
      # A loop may yield another tensor than the one it was given.
      allow-return-allocs-from-loops: true
