# RUN: %python %s
"""An error names the real cause: a character that can't be seen, or a file of another kind."""

import subprocess

from recipes import INPUT, PROGRAM, finish, refused, run, same, start, write

start()

for character, code in [("\u00a0", "U+00A0"), ("\u202f", "U+202F"), ("\u200b", "U+200B")]:
    for recipe in ["pipeline:@[cse]", "pipeline:\n  - include:@cleanup", "pipeline@:\n  - cse",
                   "pipeline:@\n  - cse", "pipeline:\n  -@cse", "pipeline: [cse@]",
                   "pipeline: [canonicalize: {top-down:@true}]", "name:@x\npipeline: [cse]",
                   "pipeline: canonicalize{top-down@max-iterations=2}"]:
        refused(recipe.replace("@", character) + "\n", code)
    run("cleanup", write("odd.mlir", INPUT.replace("return ", "return" + character)), status=1,
        says=(code,))

run("cleanup", "in.mlir", "--emit=bytecode", "-o", "bytecode.yaml")
run("check", "bytecode.yaml", status=2, says=("holds MLIR",))
for text in [INPUT, "module {\n}\n", "// A comment.\n#map = affine_map<(i) -> (i)>\n" + INPUT,
             '"builtin.module"() ({\n}) : () -> ()\n', "!t = i32\n", "func.func private @f()\n",
             "%a = arith.constant 1 : i32\n"]:
    refused(text, "'r.yaml' holds MLIR")
refused("builtin.module(cse)", "pipeline-run import")
run("cleanup", write("a.yaml", "pipeline: [cse]"), status=1, says=("holds a recipe",))
run("cleanup", write("a.ll", "define void @f() {\n  ret void\n}\n"), status=1,
    says=("holds LLVM IR",))

for step in ['pass: ""', 'pass: " "', '" "', '"": {}', '{pass: "", options: {a: 1}}']:
    refused(f"pipeline:\n  - {step}\n  - cse", "r.yaml:2:", "names no pass")

# A misspelt name in a contract would never match.
for contract, *says in [
    ("cse: {rejects: [cf.<lop>]}", "no feature 'cf.<lop>'", "did you mean 'cf.<loop>'"),
    ("cse: {cases: [has: scf.<loop>]}", "no feature 'scf.<loop>'"),
    ("canonicalize: {options: {max-iteration: {min: 1}}}", "did you mean 'max-iterations'"),
    ("canonicalize: {cases: [option: topdown=true]}", "did you mean 'top-down'"),
    ("canonicalize: {cases: [option: region-simplify=norml]}", "did you mean 'normal'"),
    ("canonicalize: {separable: {options: [topdown]}}", "did you mean 'top-down'"),
]:
    write("r.yaml", f"contracts:\n  {contract}\npipeline: [sccp]")
    run("check", "r.yaml", says=("r.yaml:2:", "warning", *says))
    run("check", "r.yaml", "--strict", status=2)
for step in ["require: {none: [cf.<lop>]}", "{pass: cse, when: {has: cf.<lop>}}"]:
    refused(f"pipeline:\n  - {step}", "error: there is no feature 'cf.<lop>'")

# `check` reads the tests too, and reports their errors beside those of the steps.
TESTS = "tests:\n  - {name: a, input: in.mlir, expect: {ops: {func.func: 1}}}\n"
run("check", "--strict", write("tested.yaml", "pipeline: [cse]\n" + TESTS))
for steps, *says in [("[cse]",), ("[cs]", "unknown pass 'cs'")]:
    run("check", write("r.yaml", f"pipeline: {steps}\n" + TESTS.replace("expect", "expcet")),
        status=2, says=("r.yaml:3:31: error: unknown key 'expcet'", *says))

# No command succeeds when its result is lost.
CALL = ["llvm", "in.mlir", "--arg=1"]
for command in (["cleanup", "in.mlir"], ["check", "cleanup", "--format=json"],
                ["explain", "cleanup"], ["exec", *CALL], ["test", "tested.yaml"],
                ["bisect", "cleanup", "in.mlir", "--arg=1"], ["list"], ["describe", "cse"],
                ["schema"], ["import", "cse"], ["--help"], ["test", "--help"], ["--version"]):
    with open("/dev/full", "w") as full:
        process = subprocess.run([PROGRAM, *command], stdout=full, stderr=subprocess.PIPE)
    same((process.returncode, process.stderr.count(b"cannot write to standard output")), (1, 1),
         command)

finish()
