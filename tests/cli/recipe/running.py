# RUN: %python %s
"""Steps that look at the IR, and the flags that choose what is read, run and written."""

import os
from pathlib import Path

from recipes import INPUT, finish, mlir_opt, run, same, start, write

start()
untouched, cse = mlir_opt("in.mlir"), mlir_opt("in.mlir", "--cse")
canonical = mlir_opt("in.mlir", "--canonicalize")
clean = mlir_opt("in.mlir", "--canonicalize", "--cse")

write("my.pyramid.mlir", """module attributes {transform.with_named_sequence} {
  // Unlike snapshot-op-locations, these write no file.
  transform.named_sequence @other(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization }
      : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.apply_cse to %root : !transform.any_op
    transform.yield
  }
}""")
for steps, wanted in [
    ("{pass: cse, when: {has: arith.muli}}", cse),
    ("{pass: cse, when: {has: scf}}", untouched),
    ("{pass: cse, unless: {has: [scf, arith]}}", untouched),
    ("{anchor: func.func, steps: [{pass: cse, when: {has: arith}}]}", cse),
    ("fixpoint: [cse, canonicalize]", clean),
    ("transform: my.pyramid.mlir", cse),
    ("{transform: my.pyramid.mlir, entry: other}", canonical),
    ("require: {only: [func, arith], none: scf, some: arith.muli}", untouched),
]:
    same(run(write("r.yaml", f"pipeline: [{steps}]"), "in.mlir", "--strict", case=steps),
         wanted, steps)

write("once.yaml", "pipeline: [{fixpoint: [cse], max: 1}]")
run("once.yaml", "in.mlir", says=("once.yaml:1:12: warning",))
run("once.yaml", "in.mlir", "--strict", status=1, says=("once.yaml:1:12: error",))
run(write("r.yaml", "pipeline: [{transform: my.pyramid.mlir, entry: otter}]"), "in.mlir",
    status=2, says=("'entry' can be other or __transform_main",))
write("assert.yaml", "pipeline: [canonicalize, require: {some: arith.constant}]")
run("assert.yaml", "in.mlir", status=1, says=("assert.yaml:1:26", "arith.constant"))

write("parts.yaml", "target: [func]\npipeline: [{stage: one, steps: [canonicalize]}, "
      "{stage: two, steps: [cse]}, lower-to: llvm]")
for flags, wanted in [("--to one", canonical), ("--from two --to 2", cse), ("--to=two", clean)]:
    same(run("parts.yaml", "in.mlir", *flags.split()), wanted, flags)
for flags, text in [("--to tw", "did you mean 'two'"), ("--from 4", "3 steps"),
                    ("--to 0", "names no stage"), ("--from two --to one", "comes after")]:
    run("parts.yaml", "in.mlir", *flags.split(), status=2, says=(text,))

# Standard input and bytecode.
write("cse.yaml", "pipeline: [cse]")
same(run("cse.yaml", "-", stdin=INPUT.encode()), cse, "standard input")
run("cse.yaml", "-", stdin=b"nope", status=1, says=("<stdin>:1:1: error",))
run("cse.yaml", "in.mlir", "--emit", "bytecode", "-o", "out.mlirbc")
same(mlir_opt("out.mlirbc"), cse, "bytecode out")
same(run("cleanup", "-", stdin=Path("out.mlirbc").read_bytes()), clean, "bytecode in")

# -o is written whole or not at all.
write("out/kept.mlir", "precious")
write("bad.mlir", "nope")
for recipe, source, status in [("assert.yaml", "in.mlir", 1), ("cse.yaml", "bad.mlir", 1),
                               ("cse.yaml", "absent.mlir", 1), ("nope", "in.mlir", 2)]:
    run(recipe, source, "-o", "out/kept.mlir", status=status)
run("cse.yaml", "in.mlir", "--emit", "llvm-ir", "-o", "out/kept.mlir", status=1)
same((os.listdir("out"), Path("out/kept.mlir").read_text()), (["kept.mlir"], "precious"), "-o")
run("cse.yaml", write("own.mlir", INPUT), "-o", "own.mlir")
same(Path("own.mlir").read_text(), cse, "in place")
run("cse.yaml", "in.mlir", "-o", "absent/out.mlir", status=1, says=("cannot write",))
for command in [("run", "cse.yaml", "in.mlir"), ("explain", "cse.yaml"), ("describe", "cse.yaml"),
                ("check", "cse.yaml", "--format=json")]:
    run(*command, "-o", write("cse.yaml", "pipeline: [cse]"), status=2, says=("would replace",))
    same(Path("cse.yaml").read_text(), "pipeline: [cse]", command)
write("cse.yaml", "pipeline: [cse]")

# A file may have the name of a command.
same(run("--report", "list", "cse.yaml", "in.mlir"), cse, "a report named like a command")

# --strict reaches the code generator's warnings.
write("old.mlir", """llvm.func @old() attributes {passthrough = [["dontcall-warn", "is old"]]}
llvm.func @caller() {
  llvm.call @old() : () -> ()
  llvm.return
}""")
for flags, status in [(["--strict"], 1), ([], 0)]:
    run("cse.yaml", "old.mlir", "--emit=object", "-o", "old.o", *flags, status=status,
        says=("is old",))
    same(Path("old.o").exists(), status == 0, flags)

# The flags shared with mlir-opt.
write("split.mlir", f"{INPUT}\n// -----\n{INPUT}")
write("expected.mlir", f"// expected-error @+1 {{{{unknown}}}}\nnope\n// -----\n{INPUT}")
write("dense.mlir", "%0 = arith.constant dense<[1, 2, 3]> : tensor<3xi8>\n"
      '"my.use"(%0) : (tensor<3xi8>) -> ()')
for line in ["split.mlir --split-input-file", "--split-input-file split.mlir",
             "expected.mlir -split-input-file -verify-diagnostics",
             "in.mlir --mlir-print-op-generic", "in.mlir -mlir-print-debuginfo",
             "in.mlir --mlir-print-debuginfo --mlir-print-local-scope",
             "in.mlir --mlir-print-value-users", "in.mlir --mlir-disable-threading",
             "dense.mlir --allow-unregistered-dialect --mlir-elide-elementsattrs-if-larger 2"]:
    same(run("cse.yaml", *line.split()), mlir_opt("--cse", *line.split()), line)
run("cse.yaml", write("unmet.mlir", "// expected-error {{never}}"), "--verify-diagnostics",
    status=1, says=("was not produced",))
run("cse.yaml", "dense.mlir", status=1, says=("dense.mlir:2:", "allow-unregistered-dialect"))
for flag in ["--mlir-print-ir-after-all", "--mlir-print-ir-after=cse"]:
    run("cse.yaml", "in.mlir", flag, says=("IR Dump After CSE",))

for line, text in [("", "RECIPE"), ("cse.yaml", "INPUT"), ("chek cse.yaml", "did you mean 'check'"),
                   ("cse.yaml in.mlir --timng", "did you mean '--timing'"),
                   ("cse.yaml in.mlir --canonicalize", "pipeline-run import"),
                   ("cse.yaml in.mlir --mlir-print-nope", "--mlir-print-nope"),
                   ("cse.yaml in.mlir extra", "unexpected argument"),
                   ("cse.yaml in.mlir -j 0", "--jobs"), ("cse.yaml in.mlir --emit x", "--emit")]:
    run(*line.split(), status=2, says=(text,))

finish()
