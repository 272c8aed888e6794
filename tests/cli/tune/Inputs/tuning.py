"""Runs `tune` on the recipe beside this file."""

import json
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
SQUARES = [str(HERE / "squares.yaml"), str(HERE / "squares.mlir"), "--arg=random", "-O0"]


def run(*flags, subject=SQUARES, status=0):
    process = subprocess.run(["pipeline-run", "tune", *subject, *flags], capture_output=True,
                             text=True)
    assert process.returncode == status, (process.returncode, process.stdout, process.stderr)
    return process


def tune(*flags, **options):
    return json.loads(run("--format=json", *flags, **options).stdout)
