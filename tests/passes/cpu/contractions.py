# RUN: %python %s
"""Contractions and convolutions, in any layout, give numpy's results through `cpu`."""

import sys

import numpy as np

from linalg_programs import Program, subscripts


def add_product(program, extents, left, right, result, dtype):
    """Adds `result += left * right`, each given by its subscripts."""
    grid = dict(zip(subscripts(range(len(extents))), np.indices(extents)))

    def shape(script):
        return [extents[int(s[1:])] if s in grid else int(eval(s, {}, grid).max()) + 1
                for s in script]

    def operand(script):
        if program.rng.random() < 0.2 and all(extents):
            return program.every_other(
                program.small_integers([2 * n + 1 for n in shape(script)], dtype))
        return program.small_integers(shape(script), dtype)

    starts_at_zero = program.rng.random() < 0.6
    init = program.filled(shape(result), 0, dtype) if starts_at_zero else operand(result)
    program.results.append(program.generic(
        extents, [(operand(left), left), (operand(right), right)], (init, result),
        lambda a, b: program.binary("mul", a, b), "add"))


def add_random_contraction(program, dtype):
    """Batch, row, column and depth loops, each operand with its axes shuffled."""
    extents, groups = [], []
    for choices in ([[], [], [2], [3]], *[[[7], [16], [37], [3, 5], [2, 16], [1]]] * 3):
        group = program.pick(choices)
        groups.append(subscripts(range(len(extents), len(extents) + len(group))))
        extents += group
    batch, rows, columns, depth = groups
    scripts = [batch + rows + depth, batch + depth + columns, batch + rows + columns]
    add_product(program, extents, *(list(program.rng.permutation(s)) for s in scripts), dtype)


def add_random_convolution(program, dtype):
    """A convolution or either adjoint, strided, dilated or flipped, channels first or last."""
    extents = [program.pick(sizes) for sizes in
               ([1, 2, 3], [3, 6], [5, 16], [2, 3], [1, 3], [3, 16], [5, 16, 19])]
    stride, dilation = program.pick([1, 1, 2]), program.pick([1, 1, 2])
    flipped = f"d2 + {extents[4] - 1} - d4"
    pixels = [f"d1 * {stride} + d3 * {dilation}", program.pick([f"d2 * {stride} + d4", flipped])]
    image, kernel, output = program.pick([
        (["d0", *pixels, "d5"], ["d3", "d4", "d5", "d6"], ["d0", "d1", "d2", "d6"]),
        (["d0", "d5", *pixels], ["d6", "d5", "d3", "d4"], ["d0", "d6", "d1", "d2"])])
    add_product(program, extents, *program.pick(
        [(image, kernel, output), (output, kernel, image), (image, output, kernel)]), dtype)


for seed in range(*map(int, sys.argv[1:] or ["6"])):
    print("seed", seed, flush=True)
    program = Program(seed, dynamic=[0, 0.5][seed % 2])
    for dtype in [np.float32, program.pick([np.float64, np.int32, np.int64])] * 4:
        add_random_contraction(program, dtype)
        add_random_convolution(program, dtype)
    program.check("cpu", threads=1 + seed % 3)

# Many rows and a small right operand, in any layout, and with rows that overlap.
for threads, dynamic in (1, 0), (2, 0), (2, 0.3):
    program = Program(threads, dynamic)
    for dtype in np.float32, np.float64, np.int32:
        for extents in [300, 7, 11], [9001, 9, 4], [257, 4, 5], [401, 13, 6]:
            left, right = program.pick([(["d0", "d2"], ["d2", "d1"]), (["d2", "d0"], ["d1", "d2"])])
            add_product(program, extents, left, right, ["d0", "d1"], dtype)
        add_product(program, [200, 5, 6], ["d0 + d2"], ["d2", "d1"], ["d0", "d1"], dtype)
        add_product(program, [200, 5, 6], ["d0", "d2"], ["d2", "d1"], ["d0 + d1"], dtype)
        add_product(program, [200, 5, 6, 3], ["d3", "d0", "d2"], ["d3", "d2", "d1"],
                    ["d3", "d0", "d1"], dtype)
    program.check("cpu", threads=threads)

# Several blocks along each axis in turn, and no trips at all along each.
for threads, dynamic in (1, 0), (2, 1):
    program = Program(0, dynamic)
    for extents in [1100, 20, 9], [9, 300, 120], [20, 33, 530], [0, 8, 8], [8, 0, 8], [8, 8, 0]:
        for left, right in (["d0", "d2"], ["d2", "d1"]), (["d2", "d0"], ["d1", "d2"]):
            add_product(program, extents, left, right, ["d0", "d1"], np.float32)
    program.check("cpu", threads=threads)
