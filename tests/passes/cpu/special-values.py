# RUN: %python %s
"""NaN and infinity reach just the results that they should, in any lane or remainder."""

import numpy as np

import driver
from linalg_programs import Program

np.seterr(all="ignore")
ROWS, COLUMNS = 29, 43

for dynamic in 0, 1:
    program = Program(0, dynamic)
    x = program.small_integers([ROWS, COLUMNS], np.float32)
    w = program.small_integers([COLUMNS, 19], np.float32)
    for row, special in zip(range(0, ROWS, 2), [np.nan, np.inf, -np.inf] * ROWS):
        x.array[row, row * 3 // 2] = special
    for combiner in "add", "max", "min":
        for kept, size in ("d0", ROWS), ("d1", COLUMNS):
            program.results.append(program.generic(
                [ROWS, COLUMNS], [(x, ["d0", "d1"])],
                (program.filled([size], 0, np.float32), [kept]), lambda a: a, combiner))
    program.results.append(program.generic(
        [ROWS, 19, COLUMNS], [(x, ["d0", "d2"]), (w, ["d2", "d1"])],
        (program.filled([ROWS, 19], 0, np.float32), ["d0", "d1"]),
        lambda a, b: program.binary("mul", a, b), "add"))

    run = driver.execute(program.text(), "cpu", args=[0, x.array, w.array])
    for actual, expected in zip(run.results, program.results, strict=True):
        np.testing.assert_array_equal(actual, expected.array, expected.name)
