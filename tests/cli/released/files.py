# RUN: %python %s
"""The files in Inputs/0.1.0 are as that release wrote or shipped them, and still open whole."""

import shutil
from pathlib import Path

from recipes import expands, finish, query, run, same, start, write

FOLDER = Path(__file__).resolve().parent / "Inputs" / "0.1.0"
start()
shutil.copytree(FOLDER, ".", dirs_exist_ok=True)

# From `new`, in both forms.
for starter in ("starter.yaml", "starter.json"):
    run("check", "--strict", starter)
    same(run("test", starter).splitlines()[-1], "1 passed, 0 failed", starter)
    run(starter, "in.mlir")

# From `import`.
expands(Path("imported.yaml").read_text(),
        'cse,func.func(affine-loop-tile{tile-sizes=4,8}),print-ir{label="a $b"}')

# The released `cpu`, as a user may have copied it to change a step.
same(query("exec", "cpu-copy.yaml", "in.mlir", "--arg=3")["results"], [18], "a copy of `cpu`")

# A baseline that covers none of the tests would be an error.
write("slow.mlir", "module {}")
for report in ("test-report.json", "run-report.json"):
    run("test", "timed.yaml", "--baseline", report)
    run("test", "starter.yaml", "--baseline", report, status=1, says=("none of these tests",))

# A reproducer still reaches its crash, which is upstream's.
run("crash/recipe.yaml", "crash/input.mlir", "--dump-dir", "again", status=3,
    says=("step 1 (optimize-allocation-liveness) crashed",))

finish()
