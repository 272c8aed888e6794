"""Runs recipes and calls compiled functions from Python tests and benchmarks."""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Optional, Sequence, Union

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
_BUILT = ROOT / "build" / "bin" / "pipeline-run"
PROGRAM = os.environ.get("PIPELINE_RUN") or shutil.which("pipeline-run") or str(_BUILT)

# MLIR text, or a file that holds it.
Input = Union[str, Path]
# A built-in recipe's name, a recipe file, or a list of steps as they stand in YAML.
Recipe = Union[str, Path, Sequence[Any]]
# An array or number of the parameter's type, or any text that `--arg` takes.
Argument = Union[NDArray[Any], np.generic, float, str]


class Failure(Exception):
    """The program ended with a status other than 0."""

    def __init__(self, status: int, stderr: str) -> None:
        super().__init__(f"exit status {status}\n{stderr}")
        self.status = status
        self.stderr = stderr


@dataclass
class Execution:
    """What a call returned and cost. A scalar result is an array of rank 0."""

    results: list[NDArray[Any]]
    # The final contents of each argument that the call changed, by position.
    written_args: dict[int, NDArray[Any]]
    allocations: int
    peak_bytes: int
    leaked_bytes: int
    compile_ms: float
    min_ms: float
    median_ms: float
    stderr: str


def transform(ir: Input, recipe: Recipe, *, params: Optional[Mapping[str, Any]] = None,
              flags: Sequence[str] = (), timeout: float = 120) -> str:
    """Runs a recipe and returns its output."""
    with tempfile.TemporaryDirectory() as folder:
        return _run("run", ir, recipe, params, flags, Path(folder), timeout).stdout


def explain(ir: Input, recipe: Recipe, *, params: Optional[Mapping[str, Any]] = None) -> str:
    """The remarks of a run for one fixed processor, which are the same on every machine."""
    flags = ["-v", "--triple=x86_64-linux-gnu", "--cpu=haswell"]
    with tempfile.TemporaryDirectory() as folder:
        return _run("run", ir, recipe, params, flags, Path(folder), 120).stderr


def execute(ir: Input, recipe: Recipe = "llvm", entry: str = "main",
            args: Sequence[Argument] = (), *, params: Optional[Mapping[str, Any]] = None,
            repeat: int = 0, flags: Sequence[str] = (), timeout: float = 120) -> Execution:
    """Runs a recipe and calls `entry`. With `repeat`, the times are of unchecked calls."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = ["--entry", entry, "--format", "json", "--save", name, *flags]
        options += [f"--arg={_spell(arg, folder / f'arg{i}.npy')}" for i, arg in enumerate(args)]
        if repeat:
            options += ["--repeat", str(repeat)]
        process = _run("exec", ir, recipe, params, options, folder, timeout)
        report = json.loads(process.stdout)
        results = [np.load(folder / f"result{i}.npy") for i in range(len(report["results"]))]
    written = {int(position): _to_array(values, args[int(position)])
               for position, values in report.get("written_args", {}).items()}
    heap, times = report["heap"], report["time_ms"]
    return Execution(results, written, heap["allocations"], heap["peak_bytes"],
                     heap["leaked_bytes"], report["compile_ms"], times["min"], times["median"],
                     process.stderr)


def _spell(argument: Argument, path: Path) -> str:
    if not isinstance(argument, (np.ndarray, np.generic)):
        return str(argument)
    np.save(path, argument)
    return str(path)


def _to_array(values: Any, given: Argument) -> NDArray[Any]:
    if not isinstance(given, np.ndarray):
        return np.array(values, dtype=float)
    if np.iscomplexobj(given):
        return np.array(values, dtype=given.real.dtype).view(given.dtype).reshape(given.shape)
    return np.array(values).astype(given.dtype)


def _run(command: str, ir: Input, recipe: Recipe, params: Optional[Mapping[str, Any]],
         flags: Sequence[str], folder: Path, timeout: float) -> "subprocess.CompletedProcess[str]":
    if isinstance(ir, str):
        (folder / "input.mlir").write_text(ir)
        ir = folder / "input.mlir"
    if not isinstance(recipe, (str, Path)):
        (folder / "recipe.json").write_text(json.dumps({"pipeline": list(recipe)}))
        recipe = folder / "recipe.json"
    settings = [f"--set={key}={json.dumps(value)}" for key, value in (params or {}).items()]
    process = subprocess.run([PROGRAM, command, str(recipe), str(ir), *settings, *flags],
                             capture_output=True, text=True, timeout=timeout)
    if process.returncode != 0:
        raise Failure(process.returncode, process.stderr)
    return process
