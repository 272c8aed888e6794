# RUN: %python %s %workloads
"""The twelve workloads return the values that JAX computes."""

import json
import sys
from pathlib import Path

import numpy as np

from driver import execute

folder = Path(sys.argv[1])
expected = json.loads((folder / "expected.json").read_text())
checked = 0
for size in ("small", "large"):
    for name, workload in expected[size].items():
        dtype, tolerance = {"f32": (np.float32, 1e-4), "f64": (np.float64, 1e-9)}[workload["dtype"]]
        arguments = [
            (argument["scale"] * np.sin(0.37 * np.arange(np.prod(argument["shape"]))
                                        + 1.3 * position + 0.1))
            .astype(dtype).reshape(argument["shape"])
            for position, argument in enumerate(workload["args"])]
        call = execute(folder / size / f"{name}.mlir", "llvm", name, arguments)
        np.testing.assert_allclose(call.results, [workload["value"]], rtol=tolerance,
                                   atol=tolerance, err_msg=f"{size} {name}")
        assert call.leaked_bytes == 0 and not call.written_args, (size, name)
        checked += 1
assert checked == 12
