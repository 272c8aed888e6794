# RUN: %python %s
"""A descriptor means what it means to Lighthouse, or is refused with the reason."""

from recipes import expands, finish, refused, run, same, start, write

start()

# Files are sought in the current folder, beside the descriptor, and beside those that include it.
for path, step in [("first.yaml", "pass: cse"), ("a/first.yaml", "pass: symbol-dce"),
                   ("a/second.yaml", "pass: sccp"), ("a/b/inner.yaml", "include: second.yaml"),
                   ("standard/bufferization.yaml", "pass: one-shot-bufferize")]:
    write(path, f"Pipeline:\n  - {step}")
STEPS = "[include: first.yaml, include: second.yaml, include: b/inner.yaml]"
same(run("explain", "--pipeline", write("a/top.yaml", "Pipeline: " + STEPS)),
     "builtin.module(cse,sccp,sccp)\n", "a descriptor's includes")
same(run("explain", "--pipeline", write("a/own.yaml", "pipeline: [include: first.yaml]")),
     "builtin.module(symbol-dce)\n", "a recipe's includes")
refused("Pipeline: [include: bufferization.yaml]", "lighthouse/pipeline/descriptors")
expands("Pipeline: [include: bufferization.yaml]", "one-shot-bufferize", "-I", "standard")

write("tile.yaml", 'Pipeline:\n  - pass: "affine-loop-tile{tile-sizes=$sizes separate=$apart}"')
expands("Pipeline:\n  - include: tile.yaml {\n      sizes=[4,8]\n      apart=True\n      }",
        "func.func(affine-loop-tile{tile-sizes=4,8 separate=true})")


def sequence(name, body):
    return (f"transform.named_sequence @{name}(%root: !transform.any_op {{transform.readonly}}) "
            f"{{\n{body}\ntransform.yield\n}}\n")


SHARE = "transform.apply_cse to %root : !transform.any_op"
write("s.mlir", "module attributes {transform.with_named_sequence} {\n" + sequence("share", SHARE)
      + sequence("__transform_main", "") + sequence("again", SHARE) + "}")
for recipe, products in [
    ("Pipeline:\n- transform: s.mlir", 1),
    ("Pipeline:\n- schedule: s.mlir", 1),
    ("Pipeline:\n- transform: s.mlir[seq=__transform_main]", 2),
    ("Pipeline:\n- schedule: s.mlir[seq=again]{}", 1),
    ("pipeline:\n- transform: s.mlir", 2),
]:
    same(run(write("r.yaml", recipe), "in.mlir", "--strict").count("arith.muli"), products, recipe)
run(write("r.yaml", "Pipeline:\n- transform: s.mlir[gen=f]{size=4}"), "in.mlir",
    says=("'gen=f' has no effect", "'{size=4}' has no effect"))

for step, text in [("schedule: tile.py", "Python"), ("bundle: CleanupBundle", "Python"),
                   ('schedule: "tile.py[gen=f]{size=4}"', "Python"),
                   ("transform: s.mlir[seq=absent]", "@absent")]:
    refused(f"Pipeline:\n  - {step}", "r.yaml:2:", text)

finish()
