"""Runs the command line on small recipes in the current folder, and collects what differs."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Optional, Union

PROGRAM = os.environ.get("PIPELINE_RUN") or "pipeline-run"

INPUT = """\
func.func @main(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %a, %zero : i32
  %x = arith.muli %same, %same : i32
  %y = arith.muli %same, %same : i32
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
"""

_failures: list[str] = []


def start() -> None:
    """Moves to an empty folder that holds INPUT as `in.mlir`."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    os.chdir(folder)
    write("in.mlir", INPUT)


def finish() -> None:
    sys.exit(f"{len(_failures)} failed" if _failures else None)


def _fail(message: str) -> None:
    _failures.append(message)
    print(message, end="\n\n", flush=True)


def write(path: str, contents: Union[str, bytes]) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def same(actual: object, wanted: object, case: object) -> None:
    if actual != wanted:
        _fail(f"{case!s:.300}\n  got    {actual!r:.900}\n  wanted {wanted!r:.900}")


def run(*arguments: str, status: int = 0, says: tuple[str, ...] = (), case: str = "",
        stdin: Optional[bytes] = None) -> str:
    """Returns standard output. Standard error must hold all of `says`."""
    process = subprocess.run([PROGRAM, *arguments], input=stdin or b"", capture_output=True,
                             timeout=120)
    errors = process.stderr.decode(errors="replace")
    missing = [text for text in says if text not in errors]
    if process.returncode != status or missing:
        _fail(f"{' '.join(arguments):.200} {case:.300}\n  status {process.returncode}, "
              f"wanted {status}; missing {missing}\n{errors:.3000}")
    return process.stdout.decode(errors="replace")


def query(*arguments: str) -> Any:
    return json.loads(run(*arguments, "--format", "json") or "null")


def expands(recipe: str, pipeline: str, *flags: str) -> None:
    """The recipe stands for this pipeline text, without the outermost module."""
    text = run("explain", "--pipeline", write("r.yaml", recipe), *flags, case=recipe)
    same(text.strip(), f"builtin.module({pipeline})", recipe)


def refused(recipe: Union[str, bytes], *says: str, flags: tuple[str, ...] = ()) -> None:
    output = run(write("r.yaml", recipe), "in.mlir", *flags, status=2, says=says,
                 case=repr(recipe[:300]))
    same(output, "", recipe)


def mlir_opt(*arguments: str) -> str:
    return subprocess.run(["mlir-opt", *arguments], capture_output=True, text=True,
                          check=True).stdout
