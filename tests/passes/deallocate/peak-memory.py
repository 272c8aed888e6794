# RUN: %python %s
"""However control flows through 64 steps over 1 MiB buffers, only two are alive at once."""

import driver
from Inputs import shapes

MEBIBYTE = 1 << 20
# With the flag set, the odd steps of 1 to 63 are taken; loops make two trips.
VALUES = {"chain": 64, "if": 33, "iffresh": 64, "for": 127, "select": 33, "cfg": 33}

for strategy in ["liveness", "arena"]:
    recipe = [{"deallocate": {"strategy": strategy}}, {"lower-to": "llvm"}]
    for shape in shapes.SHAPES:
        text = shapes.program(shape, 64, MEBIBYTE // 4)
        run = driver.execute(text, recipe, args=["true", 2], flags=["-O", "0"])
        found = (run.results[0], run.peak_bytes, run.leaked_bytes)
        assert found == (VALUES[shape], 2 * MEBIBYTE, 0), (strategy, shape, found)
        if (strategy, shape) == ("arena", "chain"):
            assert run.allocations == 1, run.allocations
        if shape != "select":
            output = driver.transform(text, recipe[:1])
            assert "deallocate.settled" not in output, f"{shape} needs no run-time decision"
