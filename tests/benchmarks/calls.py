"""Times a call from Python, beside hand-written ctypes, and watches memory over 100,000 calls."""

import ctypes
import os
import resource
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Any, Callable

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "cli" / "python"))
os.environ.setdefault("PIPELINE_RUN", str(ROOT / "build" / "bin" / "pipeline-run"))

import pipeline_run  # noqa: E402

CALLS = 100_000


class Vector(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64)
                for name in ("allocated", "aligned", "offset", "size", "stride")]


class Results(ctypes.Structure):
    _fields_ = [("loss", ctypes.c_double), ("dx", Vector), ("dw", Vector), ("dy", ctypes.c_double)]


def glue(path: Path) -> Callable[..., Any]:
    """What a user would write for this one function, with no checks."""
    wrapper = ctypes.CDLL(str(path))._mlir_ciface_grad_loss
    free = ctypes.CDLL(None).free

    def take(vector: Vector) -> Any:
        array = np.frombuffer(ctypes.string_at(vector.aligned, 8 * vector.size)).copy()
        free(ctypes.c_void_p(vector.allocated))
        return array

    def call(x: Any, w: Any, y: float) -> Any:
        results = Results()
        wrapper(ctypes.byref(results),
                *(ctypes.byref(Vector(0, array.ctypes.data, 0, len(array), 1)) for array in (x, w)),
                ctypes.c_double(y))
        return results.loss, take(results.dx), take(results.dw), results.dy

    return call


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def main() -> None:
    model = pipeline_run.compile("gradient", ROOT / "recipes" / "examples" / "loss.mlir",
                                 params={"function": "loss"})
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "loss.so"))
        contenders: dict[str, Callable[..., Any]] = {
            "pipeline_run": model.grad_loss, "ctypes by hand": glue(Path(folder, "loss.so"))}
    arguments = np.array([1.0, 2.0]), np.array([3.0, 4.0]), 10.0
    for ours, theirs in zip(*(call(*arguments) for call in contenders.values())):
        np.testing.assert_array_equal(ours, theirs)

    rounds = [[timeit.timeit(lambda: call(*arguments), number=2000) / 2000
               for call in contenders.values()] for _ in range(15)]
    print("A call with two arrays and a number in, and two of each out")
    for name, seconds in zip(contenders, np.min(rounds, axis=0)):
        print(f"  {name:16}{seconds * 1e6:6.1f} µs")

    before = resident_bytes()
    for _ in range(CALLS):
        model.grad_loss(*arguments)
    print(f"Resident memory grew by {resident_bytes() - before} bytes over {CALLS:,} calls")


if __name__ == "__main__":
    main()
