# RUN: %python %s %workloads
"""The gradients of the workloads match JAX's, and free what they allocate."""

import json
import sys
from pathlib import Path

import numpy as np

import driver

WORKLOADS = Path(sys.argv[1])
EXPECTED = json.loads((WORKLOADS / "expected.json").read_text())


def run_gradient(size, name):
    expected = EXPECTED[size][name]
    dtype = {"f32": np.float32, "f64": np.float64}[expected["dtype"]]
    arguments = []
    for position, argument in enumerate(expected["args"]):
        phase = 0.37 * np.arange(np.prod(argument["shape"])) + 1.3 * position + 0.1
        values = argument["scale"] * np.sin(phase)
        arguments.append(values.astype(dtype).reshape(argument["shape"]))
    run = driver.execute(WORKLOADS / size / f"{name}.mlir", "gradient", f"grad_{name}", arguments,
                         params={"function": name})
    assert run.leaked_bytes == 0, name
    value, *gradients = run.results
    assert [g.shape for g in gradients] == [a.shape for a in arguments], name
    return value, [gradient.astype(np.float64).ravel() for gradient in gradients], expected


for name in EXPECTED["small"]:
    value, gradients, expected = run_gradient("small", name)
    np.testing.assert_allclose(value, expected["value"], 1e-9, err_msg=name)
    for gradient, wanted in zip(gradients, expected["grads"]):
        np.testing.assert_allclose(gradient, wanted, 1e-9, 1e-12, err_msg=name)

for name in EXPECTED["large"]:
    value, gradients, expected = run_gradient("large", name)
    np.testing.assert_allclose(value, expected["value"], 1e-4, err_msg=name)
    for gradient, wanted in zip(gradients, expected["grads"]):
        np.testing.assert_allclose(
            [np.linalg.norm(gradient), np.abs(gradient).sum(), np.abs(gradient).max()],
            [wanted["l2"], wanted["abs_sum"], wanted["max_abs"]], 1e-4, err_msg=name)
        np.testing.assert_allclose(gradient[wanted["sample_indices"]], wanted["sample_values"],
                                   0, 1e-4 * wanted["max_abs"], err_msg=name)
