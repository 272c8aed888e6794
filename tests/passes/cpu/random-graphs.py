# RUN: %python %s
"""Seeded graphs of elementwise ops and reductions give numpy's results through `cpu`."""

import sys

import numpy as np

from linalg_programs import Program, add_random_graph

SIZES = [1, 2, 3, 5, 8, 13, 16, 31, 32, 45, 70]
DTYPES = [np.float32, np.float64, np.int32, np.int8]

for seed in range(*map(int, sys.argv[1:] or ["8"])):
    print("seed", seed, flush=True)
    program = Program(seed, dynamic=[0, 0.4, 0, 1][seed % 4])
    for dtype in DTYPES:
        sizes = [program.pick(SIZES) for _ in range(program.rng.integers(1, 4))]
        add_random_graph(program, sizes, dtype, steps=10)
    program.check("cpu", threads=1 + seed % 3)
