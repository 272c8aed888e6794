# RUN: %python %s
"""Steps keep their meaning in a tool, and the output is the tool's own."""

import json
import os
from pathlib import Path

from recipes import INPUT, finish, query, run, same, start, write
from tools import (FIR_OPT, FORTRAN_FILES, forget_tools, starts, to_hlfir, typed, wrap)

start()
forget_tools()
old = wrap("old", "mlir-opt-16")
OLD = ("--tool", old)

# MLIR 22 has no typed pointers, so our parser cannot read this.
write("old.mlir", INPUT + "llvm.func @load(%p: !llvm.ptr<f32>) -> f32 {\n"
      "%x = llvm.load %p : !llvm.ptr<f32>\nllvm.return %x : f32\n}\n")
write("r.yaml", """target: llvm
pipeline:
  - {stage: tidy, steps: [canonicalize, affine-loop-tile, cse]}
  - convert-func-to-llvm
""")
wanted = typed("mlir-opt-16", "canonicalize,cse,convert-func-to-llvm", "old.mlir")
run("check", "r.yaml", *OLD)
starts("old")
same(run("r.yaml", "old.mlir", *OLD), wanted, "a plain run")
same(len(starts("old")), 1, "starts of a plain run")

same(run("r.yaml", "old.mlir", *OLD, "--report", "r.json", "--report", "r.html", "--dump-dir", "d"),
     wanted, "an observed run")
same(sum("convert-func-to-llvm" in line for line in starts("old")), 1, "starts of an observed run")
steps = json.loads(Path("r.json").read_text())["steps"]
same([(step["ops_before"], step["ops_after"], step["changed"]) for step in steps],
     [(11, 9, True), (9, 9, False), (9, 8, True), (8, 8, True)], "the report")
same(steps[3]["wall_ms"] > 0, True, "a step's time")
same(sorted(os.listdir("d")),
     ["001-canonicalize.mlir", "003-cse.mlir", "004-convert-func-to-llvm.mlir"], "the dumps")
same(run("r.yaml", "old.mlir", *OLD, "--to", "tidy"), Path("d/003-cse.mlir").read_text(), "--to")
same(run("r.yaml", "-", *OLD, "--from", "4", stdin=Path("d/003-cse.mlir").read_bytes()), wanted,
     "--from, on a pipe")
same(run("r.yaml", "old.mlir", *OLD, "--mlir-print-debuginfo", "--to", "1"),
     typed("mlir-opt-16", "canonicalize", "old.mlir", "--mlir-print-debuginfo"), "printing flags")
run("r.yaml", "old.mlir", *OLD, "--emit", "bytecode", "-o", "out.mlirbc")
same(typed("mlir-opt-16", "", "out.mlirbc"), wanted, "bytecode")
same(run(write("none.yaml", "pipeline: []"), "old.mlir", *OLD),
     typed("mlir-opt-16", "", "old.mlir"), "no steps")

write("flow.yaml", """pipeline:
  - {pass: convert-func-to-llvm, when: {has: scf}}
  - fixpoint: [cse, canonicalize]
  - require: {some: arith.muli, none: arith.constant}
""")
same(run("flow.yaml", "old.mlir", *OLD, "--strict"),
     typed("mlir-opt-16", "canonicalize,cse", "old.mlir"), "control flow")
run(write("miss.yaml", "target: llvm\npipeline: [cse]"), "old.mlir", *OLD, status=1,
    says=("misses the recipe's target", "1 func.func"))

# A function pass reaches the functions of an inner module too.
write("inner.mlir", "module { module { func.func @f() { affine.for %i = 0 to 64 {} return } } }")
same("step 8" in run(write("tile.yaml", "pipeline: [affine-loop-tile: {tile-size: 8}]"),
                     "inner.mlir", *OLD), True, "nesting")

# An option's value reaches the pass as it is, and no shell sees it.
hlfir = to_hlfir(FORTRAN_FILES[0])
NAME = "it's $(touch x), {a} b.f90"
write("debug.json", json.dumps({"pipeline": [
    {"add-debug-info": {"file-name": NAME.replace("$", "$$"), "debug-level": "Full"}}]}))
same(NAME in run("debug.json", hlfir, "--tool", FIR_OPT, "--mlir-print-debuginfo"), True, "a value")

# From an older tool to our own engine, and back.
write("both.yaml", """pipeline:
  - {tool: old, steps: [canonicalize]}
  - safe-cse
  - {tool: old, steps: [symbol-dce]}
  - include: cpu
tests:
  - name: squares
    input: in.mlir
    expect:
      ops: {llvm.mul: 1}
      run: {entry: main, args: [3], results: [18], same-as-input: true}
""")
BOTH = ("--tool", "old=mlir-opt-16")
same(query("exec", "both.yaml", "in.mlir", "--arg=3", *BOTH)["results"], [18], "exec")
same(run("test", "both.yaml", *BOTH).splitlines()[-1], "1 passed, 0 failed", "test")
same(query("exec", "r.yaml", "in.mlir", "--arg=3", "--tool", "mlir-opt-19",
           "--to", "tidy")["results"], [18], "exec after a tool")
same(run("bisect", "flow.yaml", "in.mlir", "--arg=3", "--tool", "mlir-opt-19").split(";")[0],
     "no step changes the results of @main", "bisect")
run("both.yaml", "old.mlir", *BOTH, status=1, says=("cannot be taken over", "step 2 (safe-cse)"))
finish()
