# RUN: %python %s
"""What goes wrong in a tool is reported at its step, and leaves no output or process behind."""

import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

from recipes import PROGRAM, finish, refused, run, same, start, write
from tools import FIR_OPT, FORTRAN_FILES, ROOT, forget_tools, to_hlfir, wrap

start()
forget_tools()
write("out.mlir", "kept")
hlfir = to_hlfir(FORTRAN_FILES[0])

# The condition makes a second start of the tool, which gets the IR from us.
write("early.yaml", """pipeline:
  - {pass: cse, when: {has: hlfir}}
  - canonicalize
  - fir-to-llvm-ir
  - cse
""")
run("early.yaml", hlfir, "--tool", FIR_OPT, "-o", "out.mlir", status=1,
    says=("heat.mlir:", "error: failed to legalize operation", " = fir.dummy_scope : ",
          "early.yaml:4:5: error: step 3 (fir-to-llvm-ir) failed"))
run("early.yaml", write("bad.mlir", "\nfunc.func @f() { nonsense }"), "--tool", FIR_OPT, status=1,
    says=("bad.mlir:2:18: error:", "func.func @f() { nonsense }", "cannot read the input"))
# This pass reports an error and carries on.
run(write("r.yaml", "pipeline: [inline: {default-pipeline: nonsense}, cse]"), "in.mlir",
    "--tool", "mlir-opt-19", status=1, says=("step 1 (inline) failed",))

# This crash is upstream's.
crash = ROOT / "tests/cli/released/Inputs/0.1.0/crash/input.mlir"
write("crash.yaml", "pipeline:\n  - symbol-dce\n  - optimize-allocation-liveness\n  - cse")
errors = subprocess.run([PROGRAM, "crash.yaml", crash, "--tool", "mlir-opt", "--dump-dir", "."],
                        capture_output=True, text=True)
same((errors.returncode, "crash.yaml:3:5: error: step 2 (optimize-allocation-liveness) crashed"
      in errors.stderr), (3, True), errors.stderr)
again = re.search("reproduce the crash, run: pipeline-run (.*)", errors.stderr)[1]
run(*shlex.split(again), "--dump-dir", ".", status=3, says=("step 1",))
run("reduce", "crash.yaml", str(crash), "--tool", "mlir-opt", "-o", "small")
same(re.findall(r"- ([\w-]+)", Path("small/recipe.yaml").read_text()),
     ["optimize-allocation-liveness"], "reduce")

for tool, problem in [("no-such-opt", "is not in PATH"), ("./no-such-opt", "does not exist"),
                      ("./in.mlir", "cannot be started"), ("cat", "is no MLIR driver")]:
    refused("pipeline: [cse]", "r.yaml:1:12: error: step 1 (cse) needs the tool", problem,
            flags=("--tool", tool))
run("list", "--tool", "false", status=2, says=("is no MLIR driver",))


def misbehaving(name, action):
    """A real driver, but for what it does with the input."""
    return wrap(name, "mlir-opt-16", f'case "$*" in *in.mlir*) {action}; exit;; esac')


for action, message in [("echo rubbish", "printed no MLIR module, but rubbish"),
                        ("printf 'module {\\n  func.func @'", "printed no MLIR module"),
                        ("exit 7", "exited with status 7")]:
    run("r.yaml", "in.mlir", "--tool", misbehaving("odd", action), "-o", "out.mlir", status=1,
        says=("r.yaml:1:12: error: step 1 (cse) failed: the tool './odd'", message))


def comes_true(condition):
    for _ in range(2000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def has_ended():
    status = Path(f"/proc/{Path('pid').read_text().strip()}/stat")
    try:
        return status.read_text().split()[2] == "Z"
    except OSError:
        return True


# The process that hangs is a child of the script.
slow = misbehaving("slow", "sleep 100 & echo $! > new; mv new pid; wait")
process = subprocess.Popen([PROGRAM, "r.yaml", "in.mlir", "--tool", slow, "-o", "out.mlir"],
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
same(comes_true(Path("pid").exists), True, "the tool starts")
process.send_signal(signal.SIGINT)
same((process.wait(), comes_true(has_ended)), (-signal.SIGINT, True), "an interrupt")
os.remove("pid")
write("t.yaml", "pipeline: [cse]\ntests: [{name: t, input: in.mlir, expect: {ops: {scf: 0}}}]")
same("timed out" in run("test", "t.yaml", "--tool", slow, "--timeout", "1", status=1), True, "test")
same(not Path("pid").exists() or comes_true(has_ended), True, "a time-out")

same(Path("out.mlir").read_text(), "kept", "the output")
finish()
