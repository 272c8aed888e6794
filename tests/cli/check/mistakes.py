# RUN: %python %s
"""Each kind of mistake gets its diagnosis from `check --strict`, and right pipelines get none."""

import csv
import json
import subprocess
import tempfile
from pathlib import Path

import driver
from files import matches

INPUTS = Path(__file__).parent / "Inputs"
CORPUS = driver.ROOT / "tests" / "Inputs" / "corpus"

DIAGNOSES = {
    "pass-typo": "did you mean 'canonicalize'",
    "option-typo": "did you mean 'max-iterations'",
    "bad-enum": "disabled, normal or aggressive",
    "negative-unsigned": "it is unsigned; its range is 1 to",
    "zero-tile": "must be at least 1",
    "zero-unroll": "-1 (full) or at least 1",
    "bad-string-enum": "did you mean 'top-down'",
    "bad-alignment": "a power of two",
    "comma-options": "spaces, not commas",
    "comma-after-list": "swallowed as a list element",
    "duplicate-option": "given twice",
    "bracket-list": "tile-sizes=2,2 or tile-sizes={2,2}",
    "dialect-filter-typo": "did you mean 'linalg'",
    "module-pass-in-func": "runs on builtin.module",
    "symbol-pass-in-func": "needs a symbol table",
    "anchor-typo": "did you mean 'func.func'",
    "anchor-old-name": "did you mean 'func.func'",
    "anchor-not-isolated": "not isolated from above",
    "anchor-gone": "anchor on llvm.func",
    "double-module": "the outermost builtin.module is the root",
    "anchor-too-shallow": "1 func.func lies under gpu.module",
    "dealloc-before-bufferize": "must follow step 2 (one-shot-bufferize)",
    "dealloc-after-cf": "run it before step 6 (convert-scf-to-cf)",
    "loops-before-bufferize": "bufferize first",
    "no-function-boundaries": "set bufferize-function-boundaries",
    "affine-opt-on-scf": "use `convert-linalg-to-affine-loops`",
    "no-expand-strided": "add `expand-strided-metadata` before step 8",
    "no-lower-affine": "add `lower-affine` after step 5",
    "lower-affine-early": "move `lower-affine` after step 6",
    "cf-before-scf": "after their only lowering, step 7",
    "no-reconcile": "add `reconcile-unrealized-casts`",
    "no-ub": "add `convert-ub-to-llvm` after step 8",
    "removed-buffer-deallocation": "use `deallocate`",
    "removed-func-bufferize": "bufferize-function-boundaries",
    "removed-finalizing-bufferize": "drop it",
    "renamed-memref-to-llvm": "renamed `finalize-memref-to-llvm`",
    "twice-cse": "is redundant",
    "twice-dealloc": "may run only once",
    "index-width-mismatch": "index-bitwidth must agree",
}


def run(command, recipe, ir, *flags):
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(recipe, dict):
            Path(folder, "recipe.json").write_text(json.dumps(recipe))
            recipe = f"{folder}/recipe.json"
        source = [] if ir is None else ["-"] if isinstance(ir, str) else [ir]
        return subprocess.run([driver.PROGRAM, command, recipe, *source, *flags], text=True,
                              input=ir if isinstance(ir, str) else "", capture_output=True)


def expect(status, text, recipe, ir, *flags, command="check"):
    process = run(command, recipe, ir, *flags)
    found = text in process.stderr if text else not process.stderr
    assert process.returncode == status and found, (recipe, process.returncode, process.stderr)


with open(INPUTS / "mistakes.tsv") as table:
    cases = list(csv.DictReader(table, delimiter="\t"))
assert len(cases) == len(DIAGNOSES) + 5
for case in cases:
    recipe = {"pipeline": case["pipeline"], "target": None if "gpu" in case["input"] else "llvm"}
    diagnosis = DIAGNOSES.get(case["id"], "")
    expect(2 if diagnosis else 0, diagnosis, recipe, INPUTS / case["input"], "--strict")
    if not diagnosis:
        expect(0, "", recipe, INPUTS / case["input"], "--strict", command="run")

# The same kinds, with other passes and inputs, or with no input.
TENSORS, BUFFERS, SCALARS = INPUTS / "input.mlir", CORPUS / "buffers.mlir", CORPUS / "scalars.mlir"
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
for status, text, pipeline, ir in [
    (2, "must follow step 2", ["deallocate", BUFFERIZE], TENSORS),
    (0, "must follow step 2", ["deallocate", BUFFERIZE], None),
    (0, "add `one-shot-bufferize` before it", ["deallocate"], TENSORS),
    (0, "move it after step 2", ["buffer-hoisting", BUFFERIZE], TENSORS),
    (0, "has removed them", [BUFFERIZE, "linalg-fuse-elementwise-ops"], TENSORS),
    (0, "has removed them", [BUFFERIZE, "rematerialize"], TENSORS),
    (0, "has removed them", ["lower-affine", "affine-scalrep"], BUFFERS),
    (0, "`gpu-map-parallel-loops`", ["convert-parallel-loops-to-gpu"], BUFFERS),
    (0, "after their only lowering", ["convert-scf-to-cf", "lower-affine"], BUFFERS),
    (0, "after their only lowering", ["convert-cf-to-llvm", "convert-scf-to-cf"], None),
    (2, "stands in a fixpoint", [{"fixpoint": ["buffer-deallocation-pipeline"]}], BUFFERS),
    (2, "`convert-math-to-llvm` first", ["convert-math-to-libm"], SCALARS),
    (2, "which step 1 (require) forbids", [{"require": {"none": ["affine"]}}], BUFFERS),
    (2, "no tosa exists here", [{"require": {"some": ["tosa"]}}], BUFFERS),
    (0, "creates it later", ["gpu-map-parallel-loops", "convert-parallel-loops-to-gpu",
                             "gpu.module(cse)", "gpu-kernel-outlining"], BUFFERS),
    (0, "", [BUFFERIZE, "deallocate", "convert-linalg-to-loops", "lower-affine"], None),
    (0, "", ["convert-scf-to-cf", "lower-affine", "convert-scf-to-cf"], BUFFERS),
    (0, "", [{"fixpoint": ["convert-scf-to-cf", "lower-affine"]}], BUFFERS),
    (0, "", ["tosa-to-linalg", "convert-index-to-llvm", "cse"], BUFFERS),
    (0, "", [{"pass": "affine-scalrep", "when": {"has": "affine"}}], TENSORS),
]:
    expect(status, text, {"pipeline": pipeline}, ir)

# Dead or foldable code needs no lowering, so it is never an error.
DEAD = "func.func @f(%x: f32) -> f32 {\n %y = math.erf %x : f32\n return %x : f32\n}"
expect(0, "may be missed", {"target": "llvm", "pipeline": ["convert-to-llvm"]}, DEAD)
expect(0, "", {"target": "llvm", "pipeline": ["cse", "convert-to-llvm"]}, DEAD)
LIVE = DEAD.replace("return %x", "return %y")
expect(2, "add `convert-math-to-libm`", {"target": "llvm", "pipeline": ["convert-to-llvm"]}, LIVE)

# A pass that may do anything only makes the checker less sure, until a contract says more.
UNKNOWN = {"target": "llvm", "pipeline": ["convert-shape-to-std"],
           "contracts": {"convert-shape-to-std": {"unknown": True}}}
expect(0, "loses track of the IR at step 1", UNKNOWN, LIVE, "--strict")
expect(1, "1 math.erf, from the input; `convert-math-to-libm` lowers it", UNKNOWN, LIVE,
       command="run")
expect(2, "which step 1 (convert-shape-to-std) cannot handle",
       {**UNKNOWN, "contracts": {"convert-shape-to-std": {"rejects": ["tensor"]}}}, TENSORS)
expect(1, "scf.for, created by step 2 (lower-affine)",
       {**UNKNOWN, "pipeline": ["convert-shape-to-std", "lower-affine"]}, BUFFERS, command="run")
expect(0, "the anchor 'gpu.module' matches no op",
       {**UNKNOWN, "target": None, "pipeline": ["convert-shape-to-std", "gpu.module(cse)"]},
       BUFFERS, command="run")

FOREIGN = 'func.func @f() {\n "my.op"() : () -> ()\n return\n}'
LOWER = {"pipeline": [{"lower-to": "llvm"}]}
expect(2, "my.op, which step 1 (lower-to) cannot lower", LOWER, FOREIGN,
       "--allow-unregistered-dialect")
expect(1, "<stdin>:2:2: error: cannot lower 'my.op'", LOWER, FOREIGN,
       "--allow-unregistered-dialect", command="run")
assert "- convert-math-to-libm" in run("explain", LOWER, LIVE).stdout

for name in ["cleanup", "bufferize", "llvm", "cpu"]:
    for ir in [None, *matches(CORPUS, "*.mlir"), *matches(INPUTS, "input_v*.mlir")]:
        expect(0, "", name, ir, "--strict")
MLP = driver.ROOT / "recipes" / "examples" / "mlp.mlir"
expect(0, "", "gradient", MLP, "--strict", "--set=function=mlp")
expect(0, "", "batched", MLP, "--strict", "--set=function=mlp", "--set=sizes=[2]")
