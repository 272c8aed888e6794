# RUN: %python %s
"""On a ladder of shared producers, work is shared within a body, and the budget bounds it."""

import re

import numpy as np

import driver
from linalg_programs import Program

RUNGS = 200

program = Program(0)
rungs = [program.small_integers([5], np.int64) for _ in range(2)]
for _ in range(RUNGS):
    rungs.append(program.generic([5], [(rung, ["d0"]) for rung in rungs[-2:]],
                                 (program.empty([5], np.int64), ["d0"]),
                                 lambda a, b: program.binary("sub", b, a)))
program.results = rungs[-1:]

for budget in 10, RUNGS:
    fusion = {"rematerialize": {"budget": budget}}
    bodies = re.findall(r"\^bb0.*?linalg.yield", driver.transform(program.text(), [fusion]), re.S)
    assert max(body.count("arith.subi") for body in bodies) == budget
    assert len(bodies) <= 2 * RUNGS // budget + 2
    program.check([fusion, {"include": "llvm"}])
