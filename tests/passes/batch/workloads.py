# RUN: %python %s
"""Each workload batches with no fallback, with all arguments batched and with its weights shared."""

import numpy as np

import driver
import lanes

# The positions of the arguments that are the same for all examples.
WEIGHTS = {"attention": [1, 2], "conv": [1], "gmm": [1, 2, 3], "heat": [1],
           "mlp": [1, 2, 3, 4, 5, 6], "softmax_xent": [1]}

for name, weights in WEIGHTS.items():
    module = (driver.ROOT / "tests" / "workloads" / "small" / f"{name}.mlir").read_text()
    [function] = lanes.find_functions(module)
    shared = np.isin(range(len(function.arguments)), weights)
    lanes.run_cases(module, [lanes.Case(function, (False,) * len(shared), ("4",)),
                             lanes.Case(function, tuple(shared), ("4",))])
