description: The passes of a typical run, for ordering the program's functions.
target: llvm
pipeline:
  - include: bufferize
  - "buffer-deallocation-pipeline,func.func(convert-linalg-to-loops)"
  - include: cleanup
  - deallocate
  - "convert-scf-to-cf,expand-strided-metadata,lower-affine"
  - lower-to: llvm
