# RUN: %python %s %workloads
"""On the workloads, the batch of a gradient and the gradient of a batch agree lane by lane."""

import re
import sys
from pathlib import Path

import numpy as np

import driver

random = np.random.default_rng(0)
paths = sorted((Path(sys.argv[1]) / "small").glob("*.mlir"))
assert paths, "no workloads"
for path in paths:
    name = path.stem
    header = re.search(r"func\.func[^)]*", path.read_text()).group()
    arguments = [random.uniform(-1, 1, [2, *map(int, shape.split("x"))])
                 for shape in re.findall(r"tensor<([\dx]+)xf64>", header)]

    def run(steps, entry, arguments):
        execution = driver.execute(path, [*steps, {"include": "llvm"}], entry, arguments,
                                   flags=["-O", "0"])
        assert execution.leaked_bytes == 0, entry
        return execution.results

    gradient = {"differentiate": {"function": name}}
    alone = run([gradient], f"grad_{name}", [argument[1] for argument in arguments])
    outside = run([gradient, {"batch": {"function": f"grad_{name}", "sizes": [2]}}],
                  f"batched_grad_{name}", arguments)
    inside = run([{"batch": {"function": name, "sizes": [2]}},
                  {"differentiate": {"function": f"batched_{name}", "mode": "reverse"}}],
                 f"vjp_batched_{name}", [*arguments, np.ones(2)])
    assert len(alone) == len(outside) == len(inside) == len(arguments) + 1
    for one, first, second in zip(alone, outside, inside):
        np.testing.assert_allclose(first[1], one, 1e-10, 1e-12, err_msg=name)
        np.testing.assert_allclose(second, first, 1e-10, 1e-12, err_msg=name)
