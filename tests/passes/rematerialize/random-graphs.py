# RUN: %python %s
"""Seeded elementwise graphs keep their values, bit for bit, under every setting."""

import sys

import numpy as np

import driver
from linalg_programs import Program, add_random_graph

SETTINGS = [{}, {"policy": "speed"}, {"budget": 6}]

for seed in range(*map(int, sys.argv[1:] or ["6"])):
    print("seed", seed, flush=True)
    program = Program(seed, dynamic=[0, 0.5][seed % 2])
    for dtype in np.float32, np.float64, np.int32:
        sizes = [program.pick([1, 2, 3, 7]) for _ in range(program.rng.integers(2, 4))]
        add_random_graph(program, sizes, dtype, steps=12)
    fusion = {"rematerialize": SETTINGS[seed % len(SETTINGS)]}
    fused = driver.transform(program.text(), [fusion])
    assert fused.count("linalg.generic") < program.text().count("linalg.generic")

    before, after = program.check("llvm"), program.check([fusion, {"include": "llvm"}])
    for old, new in zip(before.results, after.results, strict=True):
        assert old.tobytes() == new.tobytes()
