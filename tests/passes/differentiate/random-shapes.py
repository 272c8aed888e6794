# RUN: %python %s
"""Random slices, reshapes, switches and swapping loops, against finite differences.

`random-shapes.py FIRST COUNT` tries other seeds.
"""

import sys

import derivatives
import shape_programs

first, count = map(int, sys.argv[1:] or [0, 12])
for seed in range(first, first + count):
    print("seed", seed, flush=True)
    derivatives.check(shape_programs.function(seed, dynamic_size=4),
                      checkpoint=["none", "none", "2"][seed % 3])
