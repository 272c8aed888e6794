name: deallocate
description: Each strategy of `deallocate` keeps a program's values and frees its buffers.

params:
  strategy: {default: liveness, choices: [liveness, ownership, arena]}

pipeline:
  - deallocate: {strategy: $strategy}
  - lower-to: llvm

tests:
  - name: keeps a free of the input
    input: deallocate/existing_free.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [7.0], leaked-bytes: 0}
  - name: accepts an op without declared effects
    input: deallocate/opaque_op.mlir
    matrix: {strategy: [liveness, ownership, arena]}
    expect:
      run: {results: [6.0], leaked-bytes: 0}
  - name: frees in a loop of branches
    input: deallocate/branch_loop.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [132.0], leaked-bytes: 0}
  - name: does not free through a stale handle
    input: deallocate/stale_handle.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [602.0], leaked-bytes: 0}
  - name: frees a tiled buffer
    input: deallocate/tiled_layout.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [9.0], leaked-bytes: 0}
  - name: leaks only the buffers stored in memory
    input: deallocate/nested_buffers.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [12.0], leaked-bytes: "<= 192"}
  - name: keeps a buffer whose address is taken
    input: deallocate/raw_pointer.mlir
    matrix: {strategy: [liveness, ownership, arena]}
    expect:
      run: {results: [5.0], leaked-bytes: 0}
  - name: keeps a private function's aliasing
    input: deallocate/write_through_result.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [9.0], leaked-bytes: 0, allocations: 1}
  - name: frees early
    input: deallocate/late_free.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [32.0], leaked-bytes: 0, peak-bytes: "<= 2 MiB"}
  - name: adds no copy to a loop that swaps
    input: deallocate/while_swap.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [121.0], leaked-bytes: 0, allocations: 8}
  - name: follows realloc through a loop
    input: deallocate/grow_realloc.mlir
    matrix: {strategy: [liveness, ownership, arena]}
    expect:
      run: {results: [404.0], leaked-bytes: 0}
  - name: frees in parallel loops
    input: deallocate/parallel_scratch.mlir
    matrix: {strategy: [liveness, ownership, arena]}
    expect:
      run: {results: [48.0], leaked-bytes: 0}
  - name: follows realloc through recursion
    input: deallocate/recursive_tape.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [45.0], leaked-bytes: 0, allocations: 5}
  - name: returns fresh buffers from public functions
    input: deallocate/public_results.mlir
    matrix: {strategy: [liveness, arena]}
    expect:
      run: {results: [1.0, 2.0, 3.0, 4.0], leaked-bytes: 0}

  - name: arena hoists scratch buffers out of a loop
    input: deallocate/loop_scratch.mlir
    with: {strategy: arena}
    expect:
      run: {results: [11.0], allocations: 1, peak-bytes: 192, leaked-bytes: 0}

  - name: ownership refuses to copy an alias
    input: deallocate/write_through_result.mlir
    with: {strategy: ownership}
    expect: {error: would return a copy from this call}
