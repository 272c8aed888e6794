description: The poly dialect to the LLVM dialect.

params:
  fuse: false

contracts:
  lower-poly: {needs: [poly], removes: [poly], may-create: [arith.mulf]}

target: llvm

pipeline:
  - lower-poly: {fuse: $fuse}
  - include: llvm

tests:
  - name: cubes
    input: cube.mlir
    expect:
      run: {entry: cube, args: [-2], results: [-8]}
