# RUN: %python %s
"""Inputs that lie across the vectorized loop give numpy's results, in whole and ragged tiles."""

import numpy as np

import driver
from linalg_programs import Program

program = Program(seed=0)
CASES = [(64, 128, np.float32), (131, 70, np.float32), (9, 300, np.float64), (200, 13, np.int32),
         (77, 90, np.int8)]
for rows, columns, dtype in CASES:
    sizes, straight = [2, rows, columns], ["d0", "d1", "d2"]
    flipped = [(program.small_integers([2, columns, rows], dtype), ["d0", "d2", "d1"]),
               (program.small_integers([columns, rows], dtype), ["d2", "d1"])]
    plain = [(program.small_integers(sizes, dtype), straight) for _ in range(3)]
    program.results.append(program.generic(
        sizes, flipped[:1], (program.empty(sizes, dtype), straight), lambda x: x))

    def body(first, *others):
        for other in others:
            first = program.binary("sub", other, first)
        return program.binary("max", first, program.index(1, first)) if rows < 128 else first

    program.results.append(program.generic(
        sizes, flipped + plain, (program.empty(sizes, dtype), straight), body))
    program.results.append(program.generic(
        sizes, flipped[:1] + plain, (program.filled([rows], 0, dtype), ["d1"]), body, "add"))

for threads in 1, 2:
    program.check("cpu", threads=threads)
remarks = driver.explain(program.text(), "cpu")
assert remarks.count("over transposed tiles") >= 2 * len(CASES), remarks
