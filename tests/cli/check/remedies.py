# RUN: %python %s
"""Remedies work, a run names what it lacked, and the check says how far it has reached."""

import json
import subprocess
from pathlib import Path

import driver
import recipes

recipes.start()

LLVM = ["convert-to-llvm", "reconcile-unrealized-casts"]
# With this, the checker knows nothing, so what is said afterwards comes from the run.
BLIND = {"cse": {"unknown": True}}


def function(signature, *body):
    return "\n".join([f"func.func @f{signature} {{", *body, "}"])


PRINT = function("(%v: vector<4xf32>)", "vector.print %v : vector<4xf32>", "return")
EXP = function("(%z: complex<f32>) -> complex<f32>", "%e = complex.exp %z : complex<f32>",
               "return %e : complex<f32>")
LOOP = function("(%m: memref<8xf32>, %v: f32)", "affine.for %i = 0 to 8 {",
                "affine.store %v, %m[%i] : memref<8xf32>", "}", "return")
ROW = function("(%m: memref<8x8xf32>, %i: index) -> f32",
               "%r = memref.subview %m[%i, 0] [1, 8] [1, 1]",
               "  : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>",
               "%x = memref.load %r[%i] : memref<8xf32, strided<[1], offset: ?>>",
               "return %x : f32")
MLP = (driver.ROOT / "recipes/examples/mlp.mlir").read_text()


def run(command, pipeline, ir, *flags, **keys):
    Path("recipe.json").write_text(json.dumps({"target": "llvm", "pipeline": pipeline, **keys}))
    return subprocess.run([driver.PROGRAM, command, "recipe.json", "-", *flags], input=ir,
                          text=True, capture_output=True)


def check(pipeline, ir, **keys):
    return json.loads(run("check", pipeline, ir, "--format=json", **keys).stdout)


# A public function outlives the inliner, on tensors too.
SAME = function("(%t: tensor<4xf32>) -> tensor<4xf32>", "return %t : tensor<4xf32>")
report = check(["inline", "one-shot-bufferize{bufferize-function-boundaries}",
                "finalize-memref-to-llvm", "reconcile-unrealized-casts"], SAME)
assert "convert-func-to-llvm" in str(report["remedies"]), report

# The first remedy of a broken pipeline, and the pipeline that results, which must work.
for ir, broken, text, mended in [
    (PRINT, ["convert-vector-to-llvm", *LLVM],
     "add `convert-vector-to-scf` and `convert-scf-to-cf` before step 1 (convert-vector-to-llvm)",
     ["convert-vector-to-scf", "convert-scf-to-cf", "convert-vector-to-llvm", *LLVM]),
    (EXP, ["convert-complex-to-llvm", *LLVM],
     "add `convert-complex-to-standard` before step 1 (convert-complex-to-llvm)",
     ["convert-complex-to-standard", "convert-complex-to-llvm", *LLVM]),
    (LOOP, ["convert-scf-to-cf", "lower-affine", *LLVM],
     "move `convert-scf-to-cf` after step 2 (lower-affine)",
     ["lower-affine", "convert-scf-to-cf", *LLVM]),
    (ROW, LLVM, "add `expand-strided-metadata` and `lower-affine` before step 1 (convert-to-llvm)",
     ["expand-strided-metadata", "lower-affine", *LLVM]),
    # A module pass can't go under the anchor.
    (EXP, ["func.func(convert-complex-to-standard, convert-math-to-llvm)",
           "convert-complex-to-llvm", "convert-arith-to-llvm", "reconcile-unrealized-casts"],
     "add `convert-func-to-llvm` before step 3 (convert-complex-to-llvm)",
     ["func.func(convert-complex-to-standard, convert-math-to-llvm)", "convert-func-to-llvm",
      "convert-complex-to-llvm", "convert-arith-to-llvm", "reconcile-unrealized-casts"]),
]:
    report = check(broken, ir)
    remedy = report["remedies"][0]
    assert remedy["text"] == text and remedy["certain"], report
    assert text in json.dumps(report["diagnostics"][remedy["diagnostic"]]), report
    assert run("run", broken, ir).returncode != 0
    result = run("run", mended, ir, "--strict")
    assert result.returncode == 0, result.stderr

assert check(["convert-scf-to-cf", "lower-affine", *LLVM], LOOP)["remedies"][0]["edits"] == [
    {"kind": "move", "step": 1, "before": 3}]
assert check(["one-shot-bufferize", "convert-linalg-to-loops", "convert-scf-to-cf", *LLVM],
             MLP)["remedies"][0]["edits"] == [
    {"kind": "set-option", "step": 1, "options": {"bufferize-function-boundaries": "true"}}]

# A run explains what it has really met, and never names a pass that is already in its place.
for ir, pipeline, text in [
    (PRINT, ["convert-vector-to-llvm", *LLVM],
     "add `convert-vector-to-scf` and `convert-scf-to-cf` before step 2"),
    (EXP, ["convert-complex-to-llvm", *LLVM],
     "`convert-complex-to-standard` lowers complex.exp; add it before step 2"),
    (EXP, ["convert-complex-to-llvm", "convert-complex-to-standard", *LLVM],
     "step 3 (convert-complex-to-standard) lowers complex.exp; move it before step 2"),
    (EXP, LLVM, "`convert-complex-to-standard` lowers it"),
]:
    result = run("run", ["cse", *pipeline], ir, contracts=BLIND)
    assert result.returncode == 1 and text in result.stderr, result.stderr
    assert "`convert-vector-to-llvm` lowers" not in result.stderr

# Without a target, a lowering to LLVM is still held to one, but a test of one conversion is not.
assert "may be incomplete" in run("check", LLVM, LOOP, target=None).stderr
assert not run("check", ["convert-arith-to-llvm"], LOOP, target=None).stderr

# A learned contract is no proof.
LEARNED = {"cse": {"learned": True}}
assert run("check", ["cse", *LLVM], LOOP).returncode == 2
assert run("check", ["cse", *LLVM], LOOP, contracts=LEARNED).returncode == 0
assert not check(["cse", *LLVM], LOOP, contracts=LEARNED)["remedies"][0]["certain"]

assert check(["sccp", "transform-interpreter", "cse"], LOOP)["reach"] == {
    "complete": False, "step": 2, "name": "transform-interpreter",
    "reason": "a schedule may do anything"}
assert check(["no-such-pass"], LOOP)["reach"] is None

# It sees through these, and so misses the lowering that should follow.
for pipeline in [["differentiate{function=mlp}"], ["batch{function=mlp sizes=2}"], ["sparsifier"],
                 ["composite-fixed-point-pass{pipeline=canonicalize,cse}"],
                 ["convert-openmp-to-llvm", "async-parallel-for"],
                 [{"include": "bufferize"}, "cpu-tile-contractions", "cpu-vectorize"]]:
    report = check(pipeline, MLP)
    assert report["reach"] == {"complete": True}, pipeline
    assert bool(report["diagnostics"]) == (pipeline != ["sparsifier"]), (pipeline, report)
assert check([{"include": "cpu"}], MLP)["reach"] == {"complete": True}
