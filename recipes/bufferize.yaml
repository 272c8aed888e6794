name: bufferize
description: Tensors to buffers, function boundaries included. Nothing is deallocated.

pipeline:
  # Many ops on tensors have no form on buffers.
  - lower-to: linalg
  - bufferize-tensors
