# RUN: %python %s
"""Random programs must give NumPy's results, leave their arguments alone and leak nothing.

For a longer run, give the first seed and the number of programs.
"""

import sys

import numpy as np

import driver
from aliasing_programs import Program

ROUTES = [("llvm", {}), ("cpu", {}), ("cleanup", {}), ("llvm", {"strategy": "arena"}),
          ("cpu", {"strategy": "ownership"})]


def find_fault(program, recipe, params):
    try:
        run = driver.execute(program.text, recipe, args=program.arguments, params=params)
    except driver.Failure as failure:
        return str(failure)[:600]
    for position, (found, expected) in enumerate(zip(run.results, program.expected, strict=True)):
        if not np.array_equal(found, expected):
            return f"result {position} is {found.tolist()}, not {expected.tolist()}"
    if run.written_args:
        return f"wrote into the arguments {list(run.written_args)}"
    return f"leaked {run.leaked_bytes} bytes" if run.leaked_bytes else ""


first, count = map(int, sys.argv[1:] or [0, 40])
faults = 0
for seed in range(first, first + count):
    recipe, params = ROUTES[seed % len(ROUTES)]
    if fault := find_fault(Program(seed), recipe, params):
        print(f"seed {seed}, {recipe} {params}: {fault}", flush=True)
        faults += 1
sys.exit(faults > 0)
