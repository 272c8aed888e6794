description: From Flang's HLFIR to the LLVM dialect. Run it with --tool fir-opt-22.
target: llvm
pipeline:
  - stage: hlfir
    steps:
      - inline-elementals
      - lower-hlfir-ordered-assignments  # where and forall
      - lower-hlfir-intrinsics           # sum, matmul and the like
      - bufferize-hlfir
      - convert-hlfir-to-fir
  - stage: fir
    steps:
      - cse
      - fir-polymorphic-op               # select type, and calls of bound procedures
      - cfg-conversion
      - canonicalize: {region-simplify: disabled}
  - stage: codegen
    steps:
      - boxed-procedure
      - abstract-result                  # arrays that functions return
      - cg-rewrite
      - external-name-interop
      - target-rewrite
      - fir-to-llvm-ir
