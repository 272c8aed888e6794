# RUN: %python %s
"""`check --fix` makes the changes that are certain, and no other byte differs."""

import json
import os
import subprocess
from pathlib import Path

from recipes import finish, query, run, same, start, write

start()
write("loop.mlir", """
func.func @main(%n: index) -> index {
  %sum = affine.for %i = 0 to %n iter_args(%s = %n) -> index {
    %next = arith.addi %s, %i : index
    affine.yield %next : index
  }
  return %sum : index
}
""")


def fixes(before, after, *arguments, status=0, name="r.yaml"):
    """The diff must make the same change as --fix, after which nothing is left to fix."""
    write(name, before)
    diff = subprocess.run(["pipeline-run", "check", "--diff", name, *arguments],
                          capture_output=True).stdout
    same(Path(name).read_bytes().decode(), before, "--diff changes nothing")
    if diff:
        subprocess.run(["git", "apply", "-p0", "--whitespace=nowarn"], input=diff, check=True)
    same(Path(name).read_bytes().decode(), after, f"the diff of {before!r}")
    run("check", "--fix", write(name, before), *arguments, status=status, case=before,
        says=("fixed: ",) * (before != after))
    same(Path(name).read_bytes().decode(), after, before)


MISSPELT = """\
# Keep canonicalise as it is here.
params:
  size: 4
  strategy: {default: liveness, choises: [liveness, arena]}
pipline:
  - canonicalise: {top_down: true, region-simplify: agressive}  # canonicalise
  - "func.fnc(cse,sccp)"
  - {pass: affine-loop-tile, options: {tile-size: $szie}}
  - includ: cleanp
  - require: {none: [linag.generic]}
  - convert-scf-to-std
tests:
  - {name: a, input: in.mlir, with: {sise: 2}, expct: {ops: {scf: 0}}}
"""
MENDED = MISSPELT
for wrong, right in [("choises", "choices"), ("pipline", "pipeline"), ("top_down", "top-down"),
                     ("- canonicalise", "- canonicalize"), ("agressive", "aggressive"),
                     ("func.fnc", "func.func"), ("szie", "size"), ("linag", "linalg"),
                     ("includ: cleanp", "include: cleanup"), ("to-std", "to-cf"), ("sise", "size"),
                     ("expct", "expect")]:
    MENDED = MENDED.replace(wrong, right)
fixes(MISSPELT, MENDED)

# A name that may well be another pass, file or number stays.
write("part1.yaml", "pipeline: [cse]")
for step in ["convert-tt-to-llvm", "scf-to-cf", "convert-amx-to-llvm", "include: part2.yaml",
             "convert-memref-to-llvm"]:
    fixes(f"pipeline:\n  - {step}\n", f"pipeline:\n  - {step}\n", status=2)

# A missing step is inserted, and a misplaced one moved, in the style of its neighbours.
RIGHT = ["lower-affine", "convert-scf-to-cf", "convert-to-llvm", "reconcile-unrealized-casts"]
STYLES = [
    lambda steps: "target: llvm\npipeline:\n" + "".join(f"  - {step}\n" for step in steps),
    lambda steps: "\ufefftarget: llvm\r\npipeline:\r\n" + "\r\n".join(f"- {s}" for s in steps),
    lambda steps: f"pipeline: [{', '.join(steps)}]  # All of it.\ntarget: llvm\n",
    lambda steps: f"target: llvm\npipeline: \"builtin.module({','.join(steps)})\"\n",
    lambda steps: "target: llvm\npipeline: |\n  " + ",\n  ".join(steps) + "\n",
    lambda steps: json.dumps({"target": "llvm", "pipeline": steps}, indent=2),
]
for style in STYLES:
    for wrong in (RIGHT[1:], RIGHT[:1] + RIGHT[2:], RIGHT[1::-1] + RIGHT[2:]):
        fixes(style(wrong), style(RIGHT), "loop.mlir")
same(query("exec", "r.yaml", "loop.mlir", "--arg=4")["results"], [10], "the mended recipe runs")

# A step moves with its options and its comments, and what holds it stays whole.
write("square.mlir", """
func.func @main(%t: tensor<2xf32>) -> tensor<2xf32> {
  %squares = arith.mulf %t, %t : tensor<2xf32>
  return %squares : tensor<2xf32>
}
""")
FREE = "  # No leaks.\n  - deallocate:\n      strategy: arena  # One block.\n"
BUFFERIZE = "  - stage: memory\n    steps:\n      - include: bufferize\n"
fixes(f"pipeline:\n{FREE}{BUFFERIZE}\n# The end.\n", f"pipeline:\n{BUFFERIZE}{FREE}\n# The end.\n",
      "square.mlir")

# No step leaves its condition, and no included file changes.
GUARDED = ("pipeline:\n  - stage: a\n    when: true\n    steps: [cse, deallocate]\n"
           "  - include: bufferize\n")
fixes(GUARDED, GUARDED, "square.mlir", status=2)
write("part.yaml", "pipeline: [canonicalise]")
fixes("pipeline: [csee, include: part.yaml]", "pipeline: [cse, include: part.yaml]", status=2)
same(Path("part.yaml").read_text(), "pipeline: [canonicalise]", "an included recipe")

os.symlink(write("real.yaml", "pipeline: [csee]"), "link.yaml")
os.chmod("real.yaml", 0o640)
same("+pipeline: [cse]" in query("check", "--fix", "link.yaml")["diff"], True, "JSON")
same((Path("real.yaml").read_text(), os.stat("real.yaml").st_mode & 0o777),
     ("pipeline: [cse]", 0o640), "through a link")
run("check", "--fix", write("r.yaml", STYLES[0](RIGHT[1:])), "-",
    stdin=Path("loop.mlir").read_bytes(), says=("fixed: ",))

write("r.yaml", "pipeline: [csee]")
run("check", "--fix", "r.yaml", write("bad.mlir", "func"), status=1)
run("check", "--diff", "r.yaml", "-o", "r.yaml", status=2, says=("would replace",))
same(Path("r.yaml").read_text(), "pipeline: [csee]", "after an error")
run("check", "--fix", "cleanup", status=2, says=("only a recipe in a file",))
run("check", "--fix", "absent.yaml", status=1, says=("cannot read",))
run("check", "--fix", write("r.yaml", "pipeline: [csee]".encode("utf-16")), status=2,
    says=("as UTF-8",))

finish()
