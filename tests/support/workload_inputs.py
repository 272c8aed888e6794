"""The programs under tests/workloads, with their arguments and JAX's answers."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).resolve().parents[1] / "workloads"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
NAMES = list(EXPECTED["large"])


def path(size: str, name: str) -> Path:
    return FOLDER / size / f"{name}.mlir"


def arguments(size: str, name: str) -> list[NDArray[Any]]:
    workload = EXPECTED[size][name]
    dtype = {"f32": np.float32, "f64": np.float64}[workload["dtype"]]
    return [(arg["scale"] * np.sin(0.37 * np.arange(math.prod(arg["shape"])) + 1.3 * number + 0.1))
            .astype(dtype).reshape(arg["shape"]) for number, arg in enumerate(workload["args"])]
