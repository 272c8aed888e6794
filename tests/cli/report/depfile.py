# REQUIRES: make, ninja
# RUN: %python %s
"""Make and Ninja read awkward names from a depfile as the files that they are."""

import os
import subprocess
from pathlib import Path

from reporting import command, run

NAMES = ["a b.yaml", "a#b.yaml", "a$b.yaml", "a:b.yaml", "é(1).yaml", "a\\ b.yaml"]
for name in NAMES:
    Path(name).write_text("pipeline: [cse]\n")
STEPS = [{"include": name.replace("$", "$$")} for name in NAMES]
FILES = sorted([*NAMES, "recipe.json", "input.mlir"])

Path("build.ninja").write_text(f"""\
rule compile
  command = {" ".join(command(STEPS))} -o $out --depfile out.d
  depfile = out.d
  deps = gcc
build the$ output: compile
""")
subprocess.run(["ninja", "-d", "keepdepfile"], check=True)
listed = subprocess.check_output(["ninja", "-t", "deps"], text=True).strip().splitlines()[1:]
assert sorted(line.strip() for line in listed) == FILES, listed

Path("Makefile").write_text("the\\ output:\n\ttrue\ninclude out.d\n")
later = os.stat("the output").st_mtime + 10
for name in FILES:
    assert subprocess.run(["make", "-q"]).returncode == 0, name
    os.utime(name, (later, later))
    assert subprocess.run(["make", "-q"]).returncode == 1, name
    os.utime(name, (1, 1))

assert "line break" in run(["cse"], "-o", "a\nb", "--depfile=new.d", status=1).stderr
run(["cse"], "-o", "out", "--depfile=new.d", ir="nonsense", status=1)
assert not Path("new.d").exists()

assert not run(["cse"], "-o", "out", "--depfile=new.d", "--strict").stderr
assert "warning: the depfile's target is '-'" in run(["cse"], "--depfile=new.d").stderr
assert Path("new.d").read_text() == "-: recipe.json input.mlir\n"
assert not run(["cse"], "--depfile=new.d", "--strict", status=2).stdout
