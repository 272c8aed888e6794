# RUN: %python %s
"""`--pass-pipeline TEXT` stands for RECIPE, and means what it means to mlir-opt."""

from recipes import INPUT, finish, mlir_opt, query, run, same, start, write

start()

for text in ["builtin.module(cse,canonicalize{top-down=false})", "any(func.func(cse))",
             "builtin.module()"]:
    same(run("--pass-pipeline", text, "in.mlir"), mlir_opt(f"--pass-pipeline={text}", "in.mlir"),
         text)

shared = mlir_opt("--cse", "in.mlir")
for arguments in (["in.mlir", "--pass-pipeline", "cse"], ["run", "--pass-pipeline=cse", "in.mlir"],
                  ["-pass-pipeline=cse", "-"], ["-j", "1", "--pass-pipeline", "cse", "in.mlir"]):
    same(run(*arguments, stdin=INPUT.encode()), shared, arguments)

same(run("explain", "--pipeline", "--pass-pipeline", "print-ir{label=$a/b.yaml}"),
     'builtin.module(print-ir{label="$a/b.yaml"})\n', "a dollar is no parameter")
same(query("check", "--pass-pipeline", "cse")["status"], "ok", "check")
same(query("exec", "--pass-pipeline", "cse", "in.mlir", "--arg=3")["results"], [18], "exec")
run("bisect", "--pass-pipeline", "cse,sccp", "in.mlir", "--arg=3")

write("r.yaml", "pipeline: [cse]")
for arguments, *says in [
    (["--pass-pipeline", "cse,canonicalise", "in.mlir"], "<pass-pipeline>:1:5: error", "'canonic"),
    (["--pass-pipeline", "func.func(cse", "in.mlir"], "not closed"),
    (["--pass-pipeline", "cse"], "INPUT is required"),
    (["in.mlir", "--pass-pipeline"], "--pass-pipeline"),
    (["--pass-pipeline", "cse", "r.yaml", "in.mlir"], "stands for RECIPE"),
    (["--pass-pipeline=cse", "--pass-pipeline=sccp", "in.mlir"], "--pass-pipeline"),
    (["check", "--fix", "--pass-pipeline", "cs"], "only a recipe in a file"),
    (["--cse", "in.mlir"], "--pass-pipeline"),
]:
    run(*arguments, status=2, says=tuple(says))

finish()
