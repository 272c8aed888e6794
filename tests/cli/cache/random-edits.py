# RUN: %python %s %workloads
"""After any edit of a recipe, the output is the same with the cache as without."""

import json
import random
import subprocess
import sys
from pathlib import Path

from recipes import PROGRAM, finish, same, start, write

start()
random.seed(20)
SPINE = ["linalg-generalize-named-ops", {"include": "bufferize"}, "convert-linalg-to-affine-loops",
         "lower-affine", "convert-scf-to-cf", {"lower-to": "llvm"}]
EXTRAS = ["cse", "canonicalize", "sccp", "symbol-dce", "inline", "loop-invariant-code-motion",
          "func.func(cse,canonicalize)", {"canonicalize": {"top-down": False}},
          {"fixpoint": ["cse", "canonicalize"], "max": 2}, {"pass": "cse", "when": {"has": "scf"}},
          {"affine-loop-tile": {"tile-size": 3}, "when": {"has": "affine"}},
          {"stage": "s", "steps": ["sccp", "cse"], "unless": {"has": "linalg"}}]
# Enough functions for the IR to be stored in parts.
write("many.mlir", "\n".join(f"""func.func @f{i}(%a: i32) -> i32 {{
  %x = arith.muli %a, %a : i32
  %y = func.call @f{i // 2}(%x) : (i32) -> i32
  return %y : i32
}}""" for i in range(130)))

resumed = 0
for ir, edits in [(f"{sys.argv[1]}/small/conv.mlir", 14), ("many.mlir", 6)]:
    steps = list(SPINE)
    for _ in range(edits):
        at = random.randrange(len(steps) + 1)
        if at < len(steps) and steps[at] in EXTRAS and random.random() < 0.6:
            del steps[at]
        else:
            steps.insert(at, random.choice(EXTRAS))
        write("r.json", json.dumps({"pipeline": steps}))
        plain, cached = (
            subprocess.run([PROGRAM, "r.json", ir, "--mlir-print-debuginfo", "-j2", *flags],
                           capture_output=True)
            for flags in ([], ["--cache", "c", "--report", "report.json"]))
        same((plain.returncode, cached.stdout, cached.stderr),
             (0, plain.stdout, plain.stderr), steps)
        resumed += json.loads(Path("report.json").read_text())["steps"][0]["cached"]
same(resumed >= 5, True, f"only {resumed} runs have resumed")
finish()
