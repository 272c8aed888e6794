# Run it:    pipeline-run starter.yaml input.mlir --timing
# Check it:  pipeline-run check starter.yaml input.mlir
# Test it:   pipeline-run test starter.yaml
version: 1
description: Cleans up a module and lowers it to the LLVM dialect.

# Use these as $name, and change them with --set NAME=VALUE.
params:
  fuse: true

# All that the output may hold.
target: llvm

pipeline:
  # A pass by name. `pipeline-run list passes` shows them all.
  - cse
  # A pass with options. `pipeline-run describe canonicalize` shows them.
  - canonicalize: {max-iterations: 10}
  # A step that a parameter switches off, and that is skipped if it has no work.
  - stage: optimize
    when: $fuse
    steps:
      - pass: linalg-fuse-elementwise-ops
        when: {has: linalg on tensors}
  # Picks the passes that this IR needs, deallocation included.
  - lower-to: llvm

tests:
  - name: adds two numbers
    ir: |
      func.func @main(%a: f32, %b: f32) -> f32 {
        %sum = arith.addf %a, %b : f32
        return %sum : f32
      }
    expect:
      ops: {llvm.fadd: 1}
      run: {args: [1.5, 2], results: [3.5]}
