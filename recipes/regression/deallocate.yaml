name: deallocate
description: Each strategy of `deallocate` keeps a program's values and frees its buffers.

params:
  strategy: {default: liveness, choices: [liveness, ownership, arena]}

pipeline:
  - deallocate: {strategy: $strategy}
  - lower-to: llvm

tests:
  - &existing_free
    name: keeps a free of the input
    input: deallocate/existing_free.mlir
    expect:
      run: {results: [7.0], leaked-bytes: 0}
  - &opaque_op
    name: accepts an op without declared effects
    input: deallocate/opaque_op.mlir
    expect:
      run: {results: [6.0], leaked-bytes: 0}
  - &branch_loop
    name: frees in a loop of branches
    input: deallocate/branch_loop.mlir
    expect:
      run: {results: [132.0], leaked-bytes: 0}
  - &stale_handle
    name: does not free through a stale handle
    input: deallocate/stale_handle.mlir
    expect:
      run: {results: [602.0], leaked-bytes: 0}
  - &tiled_layout
    name: frees a tiled buffer
    input: deallocate/tiled_layout.mlir
    expect:
      run: {results: [9.0], leaked-bytes: 0}
  - &nested_buffers
    name: leaks only the buffers stored in memory
    input: deallocate/nested_buffers.mlir
    expect:
      run: {results: [12.0], leaked-bytes: "<= 192"}
  - &raw_pointer
    name: keeps a buffer whose address is taken
    input: deallocate/raw_pointer.mlir
    expect:
      run: {results: [5.0], leaked-bytes: 0}
  - &write_through_result
    name: keeps a private function's aliasing
    input: deallocate/write_through_result.mlir
    expect:
      run: {results: [9.0], leaked-bytes: 0, allocations: 1}
  - &late_free
    name: frees early
    input: deallocate/late_free.mlir
    expect:
      run: {results: [32.0], leaked-bytes: 0, peak-bytes: "<= 2 MiB"}
  - &while_swap
    name: adds no copy to a loop that swaps
    input: deallocate/while_swap.mlir
    expect:
      run: {results: [121.0], leaked-bytes: 0, allocations: 8}
  - &grow_realloc
    name: follows realloc through a loop
    input: deallocate/grow_realloc.mlir
    expect:
      run: {results: [404.0], leaked-bytes: 0}
  - &parallel_scratch
    name: frees in parallel loops
    input: deallocate/parallel_scratch.mlir
    expect:
      run: {results: [48.0], leaked-bytes: 0}
  - &recursive_tape
    name: follows realloc through recursion
    input: deallocate/recursive_tape.mlir
    expect:
      run: {results: [45.0], leaked-bytes: 0, allocations: 5}
  - &public_results
    name: returns fresh buffers from public functions
    input: deallocate/public_results.mlir
    expect:
      run: {results: [1.0, 2.0, 3.0, 4.0], leaked-bytes: 0}

  - {<<: *existing_free, name: arena existing_free, with: {strategy: arena}}
  - {<<: *opaque_op, name: arena opaque_op, with: {strategy: arena}}
  - {<<: *branch_loop, name: arena branch_loop, with: {strategy: arena}}
  - {<<: *stale_handle, name: arena stale_handle, with: {strategy: arena}}
  - {<<: *tiled_layout, name: arena tiled_layout, with: {strategy: arena}}
  - {<<: *nested_buffers, name: arena nested_buffers, with: {strategy: arena}}
  - {<<: *raw_pointer, name: arena raw_pointer, with: {strategy: arena}}
  - {<<: *write_through_result, name: arena write_through_result, with: {strategy: arena}}
  - {<<: *late_free, name: arena late_free, with: {strategy: arena}}
  - {<<: *while_swap, name: arena while_swap, with: {strategy: arena}}
  - {<<: *grow_realloc, name: arena grow_realloc, with: {strategy: arena}}
  - {<<: *parallel_scratch, name: arena parallel_scratch, with: {strategy: arena}}
  - {<<: *recursive_tape, name: arena recursive_tape, with: {strategy: arena}}
  - {<<: *public_results, name: arena public_results, with: {strategy: arena}}
  - name: arena hoists scratch buffers out of a loop
    input: deallocate/loop_scratch.mlir
    with: {strategy: arena}
    expect:
      run: {results: [11.0], allocations: 1, peak-bytes: 192, leaked-bytes: 0}

  - {<<: *opaque_op, name: ownership opaque_op, with: {strategy: ownership}}
  - {<<: *raw_pointer, name: ownership raw_pointer, with: {strategy: ownership}}
  - {<<: *grow_realloc, name: ownership grow_realloc, with: {strategy: ownership}}
  - {<<: *parallel_scratch, name: ownership parallel_scratch, with: {strategy: ownership}}
  - name: ownership refuses to copy an alias
    input: deallocate/write_through_result.mlir
    with: {strategy: ownership}
    expect: {error: would return a copy from this call}
