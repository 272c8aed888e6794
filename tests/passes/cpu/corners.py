# RUN: %python %s
"""The passes of `cpu` give numpy's results on indexing maps, sizes and ops that are rare."""

import numpy as np

import driver
from linalg_programs import Program


def same(x):
    return x


def add_partial_reads(program):
    """Composed, the two subscripts are a bare loop index, but the operand is longer than it."""
    for first, extents, second, count in [(["d0 + d1"], [5, 3], ["d0", "0"], 5),
                                          (["d0 + 2 * d1"], [1, 4], ["0", "0"], 3),
                                          (["d0 * 2 + d1"], [3, 6], ["0", "d0"], 6)]:
        source = program.small_integers([12], np.float32)
        window = program.generic(extents, [(source, first)],
                                 (program.empty(extents, np.float32), ["d0", "d1"]), same)
        program.results.append(program.generic(
            [count], [(window, second)], (program.empty([count], np.float32), ["d0"]),
            lambda x: program.binary("mul", x, x)))

    source = program.small_integers([80, 12], np.float32)
    windows = program.generic([40, 3, 12], [(source, ["d0 + d1", "d2"])],
                              (program.empty([40, 3, 12], np.float32), ["d0", "d1", "d2"]), same)
    program.results.append(program.generic(
        [40, 16, 12], [(windows, ["d0", "0", "d2"]),
                       (program.small_integers([12, 16], np.float32), ["d2", "d1"])],
        (program.filled([40, 16], 0, np.float32), ["d0", "d1"]),
        lambda a, b: program.binary("mul", a, b), "add"))


def add_scattered_writes(program, rows, columns):
    """Strided, reversed and overlapping outputs, whose other elements must stay."""
    x = program.small_integers([rows, columns], np.float32)
    doubled = program.generic([rows, columns], [(x, ["d0", "d1"])],
                              (program.empty([rows, columns], np.float32), ["d0", "d1"]),
                              lambda e: program.binary("add", e, e))
    for shape, subscripts, combiner in [
            ([rows, 2 * columns + 1], ["d0", "d1 * 2"], None),
            ([rows, columns + 2], ["d0", f"{columns} - d1"], "add"),
            ([rows + columns + 1], ["d0 + d1"], "max"),
            ([rows], ["d0"], "sub"), ([columns], ["d1"], "add")]:
        init = program.small_integers(shape, np.float32)
        written = program.generic([rows, columns], [(doubled, ["d0", "d1"])], (init, subscripts),
                                  same, combiner)
        loops = [f"d{axis}" for axis in range(len(shape))]
        program.results.append(program.generic(
            shape, [(written, loops), (init, loops)], (program.empty(shape, np.float32), loops),
            lambda a, b: program.binary("sub", a, b)))


def add_product(program, rows, columns, depth):
    program.results.append(program.generic(
        [rows, columns, depth], [(program.small_integers([rows, depth], np.float32), ["d0", "d2"]),
                                 (program.small_integers([depth, columns], np.float32),
                                  ["d2", "d1"])],
        (program.filled([rows, columns], 0, np.float32), ["d0", "d1"]),
        lambda a, b: program.binary("mul", a, b), "add"))


for dynamic, strategy in [(0, "arena"), (1, "ownership")]:
    program = Program(seed=0, dynamic=dynamic)
    add_partial_reads(program)
    for rows, columns in [(3, 21), (1, 1), (0, 9)] + [(4, 0)] * dynamic:
        add_scattered_writes(program, rows, columns)
    for sizes in [(0, 40, 40), (40, 0, 40), (40, 40, 0), (1, 40, 40)]:
        add_product(program, *sizes)
    program.check("cpu", strategy=strategy)

T = "tensor<20xf32>"
ELEMENTWISE = ('indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], '
               'iterator_types = ["parallel"]')
x = np.arange(20, dtype=np.float32)
i = np.arange(20)
square = np.arange(400, dtype=np.float32).reshape(20, 20)
run = driver.execute(f"""
func.func @main(%x: {T}, %n: index, %square: tensor<20x20xf32>) -> ({T}, {T}, {T}, {T}, f32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %e = tensor.empty() : {T}
  %ones = linalg.fill ins(%one : f32) outs(%e : {T}) -> {T}
  %twice = linalg.add ins(%x, %x : {T}, {T}) outs(%e : {T}) -> {T}

  %mapped = linalg.map ins(%x : {T}) outs(%twice : {T}) (%in: f32, %out: f32) {{
    %sum = arith.addf %in, %out : f32
    linalg.yield %sum : f32
  }}

  %mask = vector.create_mask %n : vector<8xi1>
  %sevens = arith.constant dense<7.0> : vector<8xf32>
  %masked = vector.mask %mask {{
    vector.transfer_write %sevens, %ones[%c0] {{in_bounds = [true]}} : vector<8xf32>, {T}
  }} : vector<8xi1> -> {T}

  %powers = linalg.generic {{{ELEMENTWISE}}} ins(%x : {T}) outs(%e : {T}) {{
  ^bb0(%in: f32, %out: f32):
    %i = linalg.index 0 : index
    %low = arith.andi %i, %n : index
    %exponent = arith.index_cast %low : index to i32
    %power = math.fpowi %in, %exponent : f32, i32
    linalg.yield %power : f32
  }} -> {T}

  %nested = linalg.generic {{{ELEMENTWISE}}} ins(%mapped : {T}) outs(%e : {T}) {{
  ^bb0(%in: f32, %out: f32):
    %i = linalg.index 0 : index
    %inner = linalg.generic {{{ELEMENTWISE}}} ins(%x : {T}) outs(%e : {T}) {{
    ^bb0(%element: f32, %unused: f32):
      %j = linalg.index 0 : index
      %difference = arith.subi %i, %j : index
      %integer = arith.index_cast %difference : index to i32
      %float = arith.sitofp %integer : i32 to f32
      %sum = arith.addf %float, %in : f32
      linalg.yield %sum : f32
    }} -> {T}
    %picked = tensor.extract %inner[%n] : {T}
    linalg.yield %picked : f32
  }} -> {T}

  // Each element is copied to its mirror image, in the order of the loops.
  %m = memref.alloc() : memref<20x20xf32>
  bufferization.materialize_in_destination %square in writable %m
    : (tensor<20x20xf32>, memref<20x20xf32>) -> ()
  %mirror = memref.transpose %m (i, j) -> (j, i)
    : memref<20x20xf32> to memref<20x20xf32, strided<[1, 20]>>
  linalg.copy ins(%m : memref<20x20xf32>) outs(%mirror : memref<20x20xf32, strided<[1, 20]>>)
  %below = memref.load %m[%n, %c1] : memref<20x20xf32>

  return %mapped, %masked, %powers, %nested, %below : {T}, {T}, {T}, {T}, f32
}}""", "cpu", args=[x, 3, square])
expected = [3 * x, np.where(i < 3, 7, 1), x ** (i & 3), 3 * x + i - 3, square[1, 3]]
for actual, right in zip(run.results, expected, strict=True):
    np.testing.assert_array_equal(actual, right)
