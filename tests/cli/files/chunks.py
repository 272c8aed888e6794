# RUN: %python %s
"""`check` and `test` take each chunk of a split input on its own, as `run` does."""

from recipes import finish, run, same, start, write

start()

CHUNKS = """\
// CHECK: func.func @main
// CHECK-COUNT-1: arith.muli
func.func @main(%a: i32) -> i32 {
  %x = arith.muli %a, %a : i32
  %y = arith.muli %a, %a : i32
  return %y : i32
}
// -----
// CHECK: func.func @main
func.func @main(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  return %x : i32
}
func.func @other(%a: i32) -> i32 {
  return %a : i32
}
"""
write("chunks.mlir", CHUNKS)
write("broken.mlir", CHUNKS + "// -----\nnonsense\n")
write("marked.mlir", CHUNKS.replace("// -----", "// ====="))
write("tensors.mlir", CHUNKS + "// -----\nfunc.func @f(%t: tensor<f32>) -> tensor<f32> {\n"
      "  return %t : tensor<f32>\n}")

run("check", "cleanup", "chunks.mlir", status=1, says=("redefinition",))
run("check", "cleanup", "chunks.mlir", "--split-input-file", "--strict")
run("check", "cleanup", "marked.mlir", "--split-input-file=// =====")
run("check", "cleanup", "broken.mlir", "-split-input-file", status=1, says=("broken.mlir:18:1:",))
write("r.yaml", "pipeline: [require: {none: [tensors]}]")
run("check", "r.yaml", "chunks.mlir", "--split-input-file")
run("check", "r.yaml", "tensors.mlir", "--split-input-file", status=2, says=("forbids",))

write("cse.yaml", "pipeline: [cse]")
write("golden", run("cse.yaml", "chunks.mlir", "--split-input-file"))
for source, expect, complaint in [
    ("chunks", "{filecheck: chunks.mlir, golden: golden, ops: {func.func: 3, arith.muli: 1}}", ""),
    ("chunks", "{ops: {func.func: 1}}", "expected 1, got 3"),
    ("chunks", "{run: {entry: other, args: [3], results: [3]}}", ""),
    ("chunks", "{run: {args: [2], results: [4], same-as-input: true}}", ""),
    ("chunks", "{run: {args: [3], results: [9]}}", "expected 9, got 6"),
    ("chunks", "{run: {entry: absent}}", "there is no function @absent"),
    ("broken", "{error: nonsense}", ""),
    ("broken", "{ops: {func.func: 3}}", "broken.mlir:18:1:"),
]:
    for key, flags in [("", ["--split-input-file"]), ("split-input-file: true, ", [])]:
        write("t.yaml", "pipeline: [cse]\n"
              f"tests: [{{name: a, input: {source}.mlir, {key}expect: {expect}}}]")
        output = run("test", "t.yaml", *flags, status=1 if complaint else 0, case=expect)
        same(complaint in output, True, output)
        if complaint and flags:
            same("--split-input-file" in output.split("repeat with:")[-1], True, output)

finish()
