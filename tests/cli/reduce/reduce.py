# RUN: %python %s
"""Each kind of failure comes out small, and still fails."""

import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

from buried import CRASH, MISCOMPILE, bury
from recipes import PROGRAM, finish, query, run, same, start, write


def read(folder):
    return Path(folder, "recipe.yaml").read_text(), Path(folder, "input.mlir").read_text()


def is_small(folder, step, max_lines):
    recipe, ir = read(folder)
    same([s["name"] for s in query("explain", f"{folder}/recipe.yaml")["steps"]], [step], recipe)
    same(len(ir.splitlines()) <= max_lines, True, ir)
    return f"{folder}/recipe.yaml", f"{folder}/input.mlir"


def advised(*arguments):
    """The `reduce` command that another one gives."""
    process = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True,
                             env={**os.environ, "TMPDIR": os.getcwd()})
    text = process.stdout + process.stderr
    return ["reduce", *shlex.split(text.split("pipeline-run reduce ")[1].splitlines()[0])]


start()
write("blocks.mlir", bury(CRASH, 60, functions=2))
write("alias.mlir", bury(MISCOMPILE, 40, functions=2))
write("crash.yaml", "pipeline: [cse, fixpoint: [sccp], optimize-allocation-liveness, cse]")
write("frees.yaml", """params: {private: {default: false}}
pipeline:
  - cse
  - buffer-deallocation-pipeline: {private-function-dynamic-ownership: $private}
  - canonicalize
""")

# A crash, with the same result on any number of cores.
for jobs in "13":
    run("reduce", "crash.yaml", "blocks.mlir", "-o", jobs, "-j", jobs, says=("1 step and",))
run(*is_small("1", "optimize-allocation-liveness", 12), "--dump-dir", "dumps", status=3)
same(read("3"), read("1"), "-j")
run(*advised("crash.yaml", "blocks.mlir"))
is_small("reduced", "optimize-allocation-liveness", 12)

# A failed pass, whose option is not needed.
run(*advised("frees.yaml", "blocks.mlir", "--set", "private=true"))
run(*is_small("reduced", "buffer-deallocation-pipeline", 6), status=1,
    says=("memory free side-effect",))
same("ownership" in read("reduced")[0], False, "the option")

# A pass that `lower-to` cannot find, and a chosen diagnostic.
write("stuck.mlir", Path("in.mlir").read_text().replace("return", '"my.op"() : () -> ()\nreturn'))
run("reduce", "llvm", "stuck.mlir", "--allow-unregistered-dialect", "--error", "my.op", "-o", "e")
same(["my.op" in read("e")[1], "arith" in read("e")[1]], [True, False], read("e"))

# A wrong result. What is left has no undefined behaviour, and its test fails.
run(*advised("bisect", "frees.yaml", "alias.mlir", "--arg", "random"))
recipe, ir = is_small("reduced", "buffer-deallocation-pipeline", 16)
same("differs from the input's" in run("test", recipe, status=1), True, recipe)
same("undefined" in run("test", recipe, status=1), False, recipe)

# Shapes and trip counts shrink, for the user's own test.
write("loop.mlir", """
func.func @main(%t: tensor<64x48xf32>, %x: f32) -> (tensor<64x48xf32>, f32) {
  %r:2 = affine.for %i = 0 to 1000 iter_args(%u = %t, %y = %x) -> (tensor<64x48xf32>, f32) {
    %e = math.exp %u : tensor<64x48xf32>
    %z = arith.addf %y, %y : f32
    affine.yield %e, %z : tensor<64x48xf32>, f32
  }
  return %r#0, %r#1 : tensor<64x48xf32>, f32
}""")
os.chmod(write("has-exp", "#!/bin/sh\ngrep -q affine.for $2 && grep -q math.exp $2"), 0o755)
run("reduce", "cleanup", "loop.mlir", "--test", "has-exp", "-o", "t")
recipe, ir = read("t")
same([text in ir for text in ("math.exp", "1x1xf32", "0 to 1 ", "addf")], [True] * 3 + [False], ir)
same("pipeline: []" in recipe, True, recipe)

# A timeout or Ctrl-C leaves the best so far.
os.chmod(write("slow", "#!/bin/sh\nsleep 0.2; grep -q math.sin $2"), 0o755)
slow = ["reduce", "cleanup", "alias.mlir", "--test", "./slow", "-o"]
same(run(*slow, "timed", "--timeout", "0.5").startswith("stopped early"), True, "--timeout")
with subprocess.Popen([PROGRAM, *slow, "stopped"], start_new_session=True) as process:
    while process.poll() is None and not Path("stopped/recipe.yaml").exists():
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)
same(process.returncode, 0, "Ctrl-C")
same(["math.sin" in read(folder)[1] for folder in ("timed", "stopped")], [True] * 2, "best so far")

# Nothing fails, or the output would replace what was given.
for flags in ([], ["--error", "absent"], ["--arg", "1"], ["--test", "false"]):
    run("reduce", "cleanup", "in.mlir", "-o", "none", *flags, status=1, says=("nothing to reduce",))
same(Path("none").exists(), False, "no output")
run("reduce", "cleanup", "in.mlir", "-o", "none", "--test", "absent", status=2)
before = read("1")
run("reduce", "1/recipe.yaml", "1/input.mlir", "-o", "1", status=2)
same(read("1"), before, "the user's files")
finish()
