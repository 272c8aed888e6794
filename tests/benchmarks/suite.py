"""Times 200 small tests under `pipeline-run test`, and under lit with mlir-opt and FileCheck.

Both sides run the same passes on the same files, check the same CHECK lines and get the same
number of workers. lit, mlir-opt and FileCheck come from $LLVM_TOOLS, or else from the PATH.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("PIPELINE_RUN", str(ROOT / "build" / "bin" / "pipeline-run"))
TESTS = 200
ROUNDS = 3
TOOLS = os.pathsep.join([os.environ.get("LLVM_TOOLS", "/usr/lib/llvm-22/bin"), os.environ["PATH"]])

CASE = """\
// RUN: mlir-opt %s --canonicalize --cse | FileCheck %s
// CHECK-LABEL: func.func @case{n}
// CHECK: %[[SUM:.*]] = arith.constant {sum} : i32
// CHECK: scf.for
// CHECK-NEXT: arith.muli %{{{{.*}}}}, %[[SUM]]
// CHECK-NOT: arith.muli
func.func @case{n}(%x: i32, %count: index) -> i32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = arith.constant {n} : i32
  %b = arith.constant 1000 : i32
  %sum = arith.addi %a, %b : i32
  %result = scf.for %i = %c0 to %count step %c1 iter_args(%y = %x) -> i32 {{
    %p = arith.muli %y, %sum : i32
    %q = arith.muli %y, %sum : i32
    %next = arith.addi %p, %q : i32
    scf.yield %next : i32
  }}
  return %result : i32
}}
"""

LIT_CONFIG = f"""\
import lit.formats
config.name = "peer"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.environment["PATH"] = {TOOLS!r}
"""


def write_suite(folder: Path) -> None:
    recipe = "pipeline: [canonicalize, cse]\ntests:\n"
    for n in range(TESTS):
        name = f"case{n}.mlir"
        (folder / name).write_text(CASE.format(n=n, sum=n + 1000))
        recipe += f"  - {{name: case{n}, input: {name}, expect: {{filecheck: {name}}}}}\n"
    (folder / "recipe.yaml").write_text(recipe)
    (folder / "lit.cfg.py").write_text(LIT_CONFIG)


def measure(command: list[str], proof: str) -> float:
    """Seconds for one run, whose output must show that every test passed."""
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds = time.perf_counter() - start
    if proof not in output:
        sys.exit(f"{command[0]} did not pass all the tests:\n{output}")
    return seconds


def main() -> None:
    lit = shutil.which("lit", path=TOOLS) or sys.exit("lit was not found; set LLVM_TOOLS")
    workers = f"-j{len(os.sched_getaffinity(0))}"
    ours, peers = [], []
    with tempfile.TemporaryDirectory() as folder:
        write_suite(Path(folder))
        for _ in range(ROUNDS):
            ours.append(measure([PROGRAM, "test", workers, folder], f"{TESTS} passed, 0 failed"))
            peers.append(measure([lit, workers, folder], f"Passed: {TESTS}"))
    print(f"{TESTS} tests, {workers}, best of {ROUNDS}: pipeline-run {min(ours):.2f} s, "
          f"lit {min(peers):.2f} s, ratio {min(ours) / min(peers):.3f}")


if __name__ == "__main__":
    main()
