description: Compiles Enzyme's ops, which need no step of their own.

pipeline:
  - include: llvm

tests:
  - name: enzyme.batch scales every lane
    input: enzyme.mlir
    expect:
      run:
        entry: scale_all
        args: [dense<3.0>, 2]
        results: [dense<6.0>]

  - name: enzyme.autodiff fills the shadow
    input: enzyme.mlir
    expect:
      run: {entry: slopes, args: [3, 0, 5, 1], results: [15, 5, 3]}
