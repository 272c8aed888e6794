# Use --timing in place of --mlir-timing
pipeline:
  - cse
  - affine-loop-tile:
      tile-sizes: [4, 8]
  - print-ir:
      label: "a $$b"
