"""The programs under tests/workloads, with their arguments and JAX's answers."""

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).resolve().parents[1] / "workloads"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
NAMES = list(EXPECTED["large"])


def keep_freed_memory() -> None:
    """Stops glibc in child processes from handing memory back, so that no page faults are timed."""
    settings = ["mmap_max=0", "trim_threshold=4294967296", "arena_max=1"]
    os.environ["GLIBC_TUNABLES"] = ":".join(f"glibc.malloc.{setting}" for setting in settings)


def path(size: str, name: str) -> Path:
    return FOLDER / size / f"{name}.mlir"


def arguments(size: str, name: str) -> list[NDArray[Any]]:
    workload = EXPECTED[size][name]
    dtype = {"f32": np.float32, "f64": np.float64}[workload["dtype"]]
    return [(arg["scale"] * np.sin(0.37 * np.arange(math.prod(arg["shape"])) + 1.3 * number + 0.1))
            .astype(dtype).reshape(arg["shape"]) for number, arg in enumerate(workload["args"])]
