"""What the tests of reports share. Importing it moves into an empty folder."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

PROGRAM = """\
func.func @f(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.subi %a, %x : i32
  %d = arith.xori %c, %b : i32
  return %d : i32
}
"""

_folder = tempfile.TemporaryDirectory()
os.chdir(_folder.name)


def command(steps, ir=PROGRAM):
    Path("recipe.json").write_text(json.dumps({"pipeline": steps}, ensure_ascii=False))
    Path("input.mlir").write_text(ir)
    return ["pipeline-run", "recipe.json", "input.mlir"]


def run(steps, *flags, ir=PROGRAM, status=0):
    process = subprocess.run([*command(steps, ir), *flags], capture_output=True, text=True)
    assert process.returncode == status, process.stderr
    return process


def load(path):
    return json.loads(Path(path).read_text())
