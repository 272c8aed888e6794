# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %root/recipes/examples
"""The forms of a recipe and of the IR, reports, failures, and saved libraries."""

import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pipeline_run
from pipeline_run import Error, run

LOSS = Path(sys.argv[1], "loss.mlir")
IR = """func.func @f(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}"""


def failure(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except Error as error:
        return error
    raise AssertionError("it did not fail")


Path("cleanup").write_text("pipeline: []")
Path("own.yaml").write_text("pipeline: [cse]")
Path("-input.mlir").write_text(IR)
bytecode = subprocess.check_output(["mlir-opt", "--emit-bytecode"], input=IR.encode())
for recipe, ir in [("cleanup", IR), ("own.yaml", bytecode), (Path("own.yaml"), Path("-input.mlir")),
                   ({"pipeline": [{"include": "own.yaml"}]}, IR), (["cse"], IR)]:
    text = run(recipe, ir)
    assert isinstance(text, str) and text.count("arith.muli") == 1, (recipe, text)
assert [(step["name"], step["changed"]) for step in text.report["steps"]] == [("cse", True)]
assert run(Path("cleanup"), IR).count("arith.muli") == 2

error = failure(run, "cleanup", IR.replace("%a, %b", "%a, %z"))
assert error.status == 1 and error.diagnostics == error.report["diagnostics"]
assert error.diagnostics[0]["line"] == 4 and "undeclared SSA value" in str(error)
assert pickle.loads(pickle.dumps(error)).diagnostics == error.diagnostics
assert "did you mean 'cse'" in str(failure(run, ["cs"], IR))
assert failure(run, "cleanup", IR, flags=["--no-such-flag"]).status == 2
assert "pathlib.Path" in str(failure(run, "cleanup", "loss.mlir"))
assert "lower-to: llvm" in str(failure(pipeline_run.compile, "cleanup", IR))

error = failure(run, ["optimize-allocation-liveness"], """func.func @f(%flag: i1) -> f32 {
  %local = memref.alloca() : memref<f32>
  cf.cond_br %flag, ^scratch, ^exit(%local : memref<f32>)
^scratch:
  %heap = memref.alloc() : memref<f32>
  memref.dealloc %heap : memref<f32>
  cf.br ^exit(%heap : memref<f32>)
^exit(%handle: memref<f32>):
  %x = memref.load %handle[] : memref<f32>
  return %x : f32
}""", flags=["--dump-dir=dumps"])
assert error.status == 3 and "crashed" in error.diagnostics[0]["message"], error

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    run([{"fixpoint": ["cse"], "max": 1}], IR)
assert [warning.category for warning in caught] == [pipeline_run.RecipeWarning]
assert caught[0].filename == __file__ and "still changing" in str(caught[0].message)

model = pipeline_run.compile("gradient", LOSS, params={"function": "loss", "wrt": np.arange(1, 2)})
assert model.report["status"] == "ok"
model.save("model.so")
value, gradient = pipeline_run.load("model.so").grad_loss([1, 2], [3, 4], 10)
assert value == 1 and gradient.tolist() == [2, 4]
# The same path, with new code.
subprocess.run(["pipeline-run", "llvm", "./-input.mlir", "--emit=shared", "-o", "model.so"],
               check=True)
assert pipeline_run.load("model.so").f(3) == 18
assert "cannot load" in str(failure(pipeline_run.load, "own.yaml"))

caller = """func.func private @f(i32) -> i32
func.func @g(%x: i32) -> i32 {
  %y = call @f(%x) : (i32) -> i32
  return %y : i32
}"""
assert "shared_libs" in str(failure(pipeline_run.compile, "llvm", caller))
assert pipeline_run.compile("llvm", caller, shared_libs=["model.so"]).g(2) == 8

threaded = pipeline_run.compile("cpu", """
func.func @f(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %y = math.sqrt %x : tensor<512x512xf32>
  return %y : tensor<512x512xf32>
}""", params={"threads": 2})
assert "libomp" in Path("/proc/self/maps").read_text()
assert (threaded.f(np.full((512, 512), 9, np.float32)) == 3).all()

os.environ["PIPELINE_RUN"] = "absent"
assert "$PIPELINE_RUN is 'absent'" in str(failure(run, "cleanup", IR))
