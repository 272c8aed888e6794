"""Real MLIR drivers for the tests and benchmarks of `--tool`, and mistakes in a Fortran recipe."""

import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, Iterator, Sequence

import yaml

from recipes import PROGRAM, write

ROOT = Path(__file__).resolve().parents[2]
FIR_OPT = "fir-opt-22"
FORTRAN_RECIPE = ROOT / "recipes/examples/fortran.yaml"
FORTRAN_FILES = [ROOT / "recipes/examples/heat.f90", ROOT / "tests/cli/tool/Inputs/shapes.f90",
                 ROOT / "tests/cli/tool/Inputs/matrices.f90"]


def forget_tools() -> None:
    """Has what tools say of themselves remembered in the current folder."""
    os.environ["XDG_CACHE_HOME"] = os.path.abspath("remembered")


def typed(tool: str, pipeline: str, *arguments: str) -> str:
    """What the tool prints when a user types the pipeline."""
    return subprocess.run([tool, f"--pass-pipeline=builtin.module({pipeline})", *arguments],
                          capture_output=True, text=True, check=True).stdout


def wrap(name: str, tool: str, before: str = "") -> str:
    """A script that logs its arguments in NAME.log, runs `before`, and then the tool."""
    write(name, f'#!/bin/sh\necho "$*" >> {os.path.abspath(name)}.log\n{before}\n'
          f'{shutil.which(tool)} "$@"\n')
    os.chmod(name, 0o755)
    return "./" + name


def starts(name: str) -> list[str]:
    """The arguments of each start of such a script since the last call."""
    log = Path(name + ".log")
    lines = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return lines


def to_hlfir(source: Path) -> str:
    output = source.stem + ".mlir"
    subprocess.run(["bbc-22", "-emit-hlfir", source, "-o", output], check=True)
    return output


def fortran_steps() -> list[Any]:
    stages = yaml.safe_load(FORTRAN_RECIPE.read_text())["pipeline"]
    return [step for stage in stages for step in stage["steps"]]


def mistakes(steps: Sequence[Any], reach: int) -> Iterator[tuple[str, list[Any]]]:
    """The steps with one dropped, or with two swapped that are at most `reach` apart."""
    for i, step in enumerate(steps):
        yield f"without {step}", [*steps[:i], *steps[i + 1:]]
    for i, j in itertools.combinations(range(len(steps)), 2):
        if j - i <= reach:
            swapped = list(steps)
            swapped[i], swapped[j] = steps[j], steps[i]
            yield f"{steps[i]} swapped with {steps[j]}", swapped


def breaks(steps: Sequence[Any], hlfir: str) -> bool:
    """Whether fir-opt alone fails with the steps, or leaves an op outside the LLVM dialect."""
    flags = [f"--{step}" if isinstance(step, str) else
             "".join(f"--{name}=" + " ".join(f"{key}={value}" for key, value in options.items())
                     for name, options in step.items()) for step in steps]
    process = subprocess.run([FIR_OPT, hlfir, *flags, "--print-op-stats", "-o", os.devnull],
                             capture_output=True, text=True, errors="replace",
                             env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"})
    rows = process.stderr.partition("-----\n")[2].splitlines()
    return process.returncode != 0 or any(
        not row.strip().startswith(("llvm.", "builtin.module")) for row in rows)


def findings(steps: Sequence[Any], hlfir: str, contracts: str) -> list[Any]:
    write("trial.json", json.dumps({"target": "llvm", "pipeline": list(steps)}))
    process = subprocess.run([PROGRAM, "check", "trial.json", hlfir, "--tool", FIR_OPT,
                              "--contracts", contracts, "--format", "json"], capture_output=True)
    return list(json.loads(process.stdout)["diagnostics"])
