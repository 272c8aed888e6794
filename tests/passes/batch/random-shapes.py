# RUN: %python %s
"""Random slices, reshapes, switches, swapping loops and narrow floats, lane by lane.

`random-shapes.py FIRST COUNT` tries other seeds.
"""

import random
import sys

import lanes
import shape_programs

first, count = map(int, sys.argv[1:] or [0, 12])
for seed in range(first, first + count):
    print("seed", seed, flush=True)
    module = shape_programs.function(seed, dynamic_size=3, narrow=True)
    unshared, *others = lanes.choose_cases(module)
    lanes.run_cases(module, [unshared, random.Random(seed).choice(others)], expect_fallback=None)
