# REQUIRES: make, ninja
# RUN: %python %s
"""Whatever a file is called and however it is read, a change to it makes the build run again."""

import os
import subprocess
import time
from pathlib import Path

from recipes import INPUT, finish, run, same, start, write


def make(*flags):
    return subprocess.run(["make", *flags], capture_output=True).returncode


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def ninja_reads():
    write("build.ninja", "rule r\n  command = true\n  depfile = out.d\nbuild out: r\n")
    subprocess.run(["ninja"], check=True, capture_output=True)
    return "no work to do" in subprocess.check_output(["ninja", "-n"], text=True)


start()
write("Makefile", "out:\n\ttrue\ninclude out.d\n")
for decoy in ("a1b", "axb"):
    age(write(decoy, ""), 9)

BOTH_READ = [f"a{c}b" for c in " !#$%()+,:=@[]{}~"] + ["a[2]b", "~", "~root", "define", "a=b=c"]
for name in BOTH_READ + [f"a{c}b" for c in "\"&'*<>?^`"] + ["a[1]b", "a&", "a\\b"]:
    age(write(name, INPUT), 9)
    run("cleanup", name, "-o", "out", "--depfile", "out.d")
    if name in BOTH_READ:
        same(ninja_reads(), True, f"Ninja on {name}")
    statuses = [make("-q")]
    age(name, -9)
    statuses.append(make("-q"))
    os.remove(name)
    statuses.append(0 if "%" in name or "=" in name else make())
    same(statuses, [0, 1, 0], f"Make on {name}: unchanged, changed and deleted")

os.remove("out")
for name in ["a;b", "a|b", "a\tb", "a\\", "a:", "a(b)"]:
    run("cleanup", write(name, INPUT), "-o", "out", "--depfile", "out.d", status=1,
        says=("a depfile cannot name",))
    same(Path("out").exists(), False, "an output without its depfile")

for target, spelt in [("o=1", "o$(or =)1"), ("o%1", "o\\%1"), ("o&", "o& ")]:
    # Make would take a goal with '=' on its command line for an assignment.
    goal = spelt.replace("\\", "")
    write("Makefile", f"all: out.d {goal}\n{spelt}:\n\ttrue\ninclude out.d\n")
    age("in.mlir", 9)
    run("cleanup", "in.mlir", "-o", target, "--depfile", "out.d")
    fresh = make("-q")
    age("in.mlir", -9)
    same((fresh, make("-q")), (0, 1), f"Make on the target {target}")

LIBRARY = "module attributes {transform.with_named_sequence} {}"
for path in ("one.mlir", "folder/two.mlir"):
    write(path, LIBRARY)
PRELOAD = "transform-preload-library{transform-library-paths=one.mlir,folder}"
OWN = "contracts: {transform-preload-library: {kind: cleanup}}"
for recipe in [f"pipeline: '{PRELOAD}'", f"{OWN}\npipeline: '{PRELOAD}'",
               f"pipeline: [composite-fixed-point-pass: {{pipeline: '{PRELOAD}'}}]"]:
    run(write("r.yaml", recipe), "in.mlir", "-o", "out", "--depfile", "out.d")
    same(Path("out.d").read_text().splitlines()[0],
         "out: r.yaml one.mlir folder folder/two.mlir in.mlir", recipe)
run("r.yaml", "in.mlir", "-o", "one.mlir", status=2, says=("would replace a file",))

finish()
