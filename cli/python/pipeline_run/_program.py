"""Starts the program. It runs in a process of its own, so a pass that crashes is an exception."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Union

import numpy as np

Recipe = Union[str, os.PathLike[str], Mapping[str, Any], Sequence[Any]]
IR = Union[str, bytes, os.PathLike[str]]
# As `--report FILE.json` writes it.
Report = dict[str, Any]


class Error(Exception):
    """A run that failed, or a function that can't be converted or called."""

    def __init__(self, message: str, status: int | None = None,
                 report: Report | None = None) -> None:
        super().__init__(message)
        # The program's exit status, if it ran.
        self.status = status
        self.report = report
        self.diagnostics: list[dict[str, Any]] = (
            report["diagnostics"] if report else [{"severity": "error", "message": message}])


class RecipeWarning(UserWarning):
    """A warning of a run that succeeded."""


def invoke(recipe: Recipe, ir: IR, params: Mapping[str, Any] | None, flags: Sequence[str],
           timeout: float | None) -> tuple[bytes, Report]:
    """Returns the output and the report of a run."""
    if isinstance(flags, str):
        raise TypeError(f"flags must be a list of words, such as {flags.split()}")
    with tempfile.TemporaryDirectory(prefix="pipeline-run-") as folder:
        report_path = Path(folder, "report.json")
        settings = [f"--set={name}={_to_json(value)}" for name, value in (params or {}).items()]
        source, text = _name_input(ir)
        command = [_find_program(), "run", *_name_recipe(recipe, Path(folder)), source,
                   f"--report={report_path}", *settings, *flags]
        try:
            process = subprocess.run(command, input=text, capture_output=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            raise Error(f"pipeline-run did not finish in {timeout} s") from None
        report = json.loads(report_path.read_bytes()) if report_path.exists() else None

    if process.returncode != 0 or report is None:
        raise Error(_describe_failure(process, ir), process.returncode, report)
    for diagnostic in report["diagnostics"]:
        # Python does not go through the C wrappers.
        if diagnostic["severity"] == "warning" and "_mlir_ciface_" not in diagnostic["message"]:
            warnings.warn(_describe(diagnostic), RecipeWarning, stacklevel=3)
    return process.stdout, report


def _find_program() -> str:
    named = os.environ.get("PIPELINE_RUN")
    program = shutil.which(named or "pipeline-run")
    if program:
        return program
    raise Error(f"$PIPELINE_RUN is {named!r}, which is not a program" if named else
                "there is no pipeline-run on PATH; install it, or name it in $PIPELINE_RUN")


def _to_json(value: Any) -> str:
    def simplify(item: Any) -> Any:
        if isinstance(item, (np.ndarray, np.generic)):
            return item.tolist()
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if isinstance(item, (Mapping, range)):
            return dict(item) if isinstance(item, Mapping) else list(item)
        raise TypeError(f"a recipe cannot hold {item!r}")

    return json.dumps(value, default=simplify, ensure_ascii=False)


def _name_file(path: os.PathLike[str]) -> str:
    """A path that can pass for neither a flag nor a built-in recipe."""
    return os.path.join(os.curdir, path)


def _name_recipe(recipe: Recipe, folder: Path) -> list[str]:
    if isinstance(recipe, str):
        return [recipe]
    if isinstance(recipe, os.PathLike):
        return [_name_file(recipe)]
    path = folder / "recipe.json"
    path.write_text(_to_json(recipe if isinstance(recipe, Mapping) else {"pipeline": recipe}),
                    encoding="utf-8")
    # What it includes is relative to the caller's folder.
    return [str(path), "-I", os.curdir]


def _name_input(ir: IR) -> tuple[str, bytes]:
    """INPUT, and what the program gets on its standard input."""
    if isinstance(ir, os.PathLike):
        return _name_file(ir), b""
    if isinstance(ir, (str, bytes, bytearray)):
        return "-", ir.encode() if isinstance(ir, str) else bytes(ir)
    raise TypeError(f"ir must be MLIR text, bytecode or a pathlib.Path, not {type(ir).__name__}")


def _describe(diagnostic: Mapping[str, Any]) -> str:
    place = ":".join(str(diagnostic[key]) for key in ("file", "line") if key in diagnostic)
    notes = "".join(f"\nnote: {note['message']}" for note in diagnostic.get("notes", []))
    return f"{place}{': ' if place else ''}{diagnostic['message']}{notes}"


def _describe_failure(process: subprocess.CompletedProcess[bytes], ir: IR) -> str:
    lines = process.stderr.decode(errors="replace").splitlines()
    if process.returncode < 0:
        lines.append(f"pipeline-run was ended by a signal: {signal.strsignal(-process.returncode)}")
    if isinstance(ir, str) and ir.endswith((".mlir", ".mlirbc")) and "\n" not in ir:
        lines.append(f"note: a string is taken as the IR itself; pass pathlib.Path({ir!r})")
    return "\n".join(lines) or f"pipeline-run wrote no report, and exited with {process.returncode}"
