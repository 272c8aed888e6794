# RUN: %python %s
"""A pass that runs on parts of a large module gives what mlir-opt gives for the whole."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import driver

BUFFERIZE, DEALLOCATE, TO_LLVM = 1, 2, 7
STEPS = ["one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}",
         "buffer-deallocation-pipeline", "func.func(convert-linalg-to-loops)", "convert-scf-to-cf",
         "expand-strided-metadata", "lower-affine", "convert-to-llvm", "reconcile-unrealized-casts"]
T = "tensor<?xf32>"
M = "memref<?xf32>"

# In these, # stands for the function's number and ^ for that of the one before.
SUMS = "\n".join(f"%s{i + 1} = arith.addf %s{i}, %s0 : f32" for i in range(150))
SCALAR = f"func.func @f#(%s0: f32) -> f32 {{ {SUMS} return %s150 : f32 }}"
ALLOCATES = f"""func.func @f#(%a: {T}) -> {T} attributes {{llvm.emit_c_interface}} {{
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : {T}
  %e = tensor.empty(%n) : {T}
  %b = linalg.add ins(%a, %a : {T}, {T}) outs(%e : {T}) -> {T}
  return %b : {T}
}}"""
CALLS = f"""func.func @f#(%a: {T}) -> {T} {{
  %b = call @f^(%a) : ({T}) -> {T}
  return %b : {T}
}}"""
FREES = """func.func @f#(%x: f32, %i: index) -> f32 {
  %m = memref.alloc() : memref<4xf32>
  memref.store %x, %m[%i] : memref<4xf32>
  %y = memref.load %m[%i] : memref<4xf32>
  return %y : f32
}"""
COPIES = f"""func.func @f#(%a: memref<?xf32, strided<[2]>>, %b: {M}) {{
  memref.copy %a, %b : memref<?xf32, strided<[2]>> to {M}
  return
}}"""
MAY_ALIAS = f"""func.func @f#(%c: i1, %d: i1, %n: index) -> {M} {{
  %r:2 = scf.for %i = %n to %n step %n iter_args(%p = %c, %q = %d) -> (i1, i1) {{
    scf.yield %q, %p : i1, i1
  }}
  %a = memref.alloc(%n) : {M}
  %b = memref.alloc(%n) : {M}
  %x:2 = scf.if %r$0 -> ({M}, {M}) {{
    %e = memref.alloc(%n) : {M}
    scf.yield %e, %a : {M}, {M}
  }} else {{
    scf.yield %b, %a : {M}, {M}
  }}
  %y = arith.select %r$1, %x$0, %x$1 : {M}
  return %y : {M}
}}"""
READS_GLOBAL = """func.func @f#(%i: index) -> f32 {
  %m = memref.get_global @table : memref<2xf32>
  %x = memref.load %m[%i] : memref<2xf32>
  return %x : f32
}"""
GLOBAL = 'memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]>'
CONSTANT = """func.func @f#(%i: index) -> f32 {
  %t = arith.constant dense<[1.0, #.0]> : tensor<2xf32>
  %x = tensor.extract %t[%i] : tensor<2xf32>
  return %x : f32
}"""
ASSERTS = 'func.func @f#(%c: i1) { cf.assert %c, "in #"\n return }'
# Enough to fill a part.
GAP = [SCALAR] * 8


def module(functions, header="module"):
    texts = [text.replace("#", str(i)).replace("^", str(i - 1)).replace("$", "#")
             for i, text in enumerate(functions)]
    return header + " {\n" + "\n".join(texts) + "\n}"


def run(ir, *flags, steps=STEPS, contracts={}):
    with tempfile.TemporaryDirectory() as folder:
        recipe = Path(folder) / "recipe.json"
        recipe.write_text(json.dumps({"pipeline": steps, "contracts": contracts}))
        process = subprocess.run([driver.PROGRAM, recipe, "-", *flags], input=ir, text=True,
                                 capture_output=True)
        process.stderr = process.stderr.replace(folder, "")
        return process


def check(ir, split, holds=(), steps=STEPS):
    flags = ["--mlir-print-debuginfo"]
    expected = subprocess.check_output(
        ["mlir-opt", f"--pass-pipeline=builtin.module({','.join(steps)})", *flags],
        input=ir, text=True)
    assert all(text in expected for text in holds), holds
    for jobs in "1", "3":
        ours = run(ir, "-v", "-j", jobs, *flags, steps=steps)
        assert ours.stdout == expected, ours.stderr
        in_parts = set(map(int, re.findall(r"step (\d+) runs on \d+ parts", ours.stderr)))
        assert in_parts == split, in_parts


ALL = {BUFFERIZE, DEALLOCATE, TO_LLVM}
# Declarations stand in the order in which they were first needed, by whichever part.
for first, second, third in [(ALLOCATES, FREES, COPIES), (COPIES, FREES, ALLOCATES),
                             (FREES, COPIES, FREES)]:
    check(module([*GAP, first, *GAP, second, third, *GAP, first]), ALL,
          ["@malloc", "@free", "@memrefCopy"])
check(module([MAY_ALIAS, *GAP, MAY_ALIAS, *GAP]), {BUFFERIZE, DEALLOCATE}, ["@dealloc_helper"],
      STEPS[:2])
check(module([ALLOCATES, CALLS] * 120, "module @named attributes {a.b = 1}"), ALL)
check(module([*GAP, READS_GLOBAL, *GAP, GLOBAL, *GAP, READS_GLOBAL, *GAP]), ALL)

# Two of the passes need only a declaration of what another part defines.
check(module([GLOBAL, *GAP, *GAP, READS_GLOBAL]), {DEALLOCATE, TO_LLVM})
FAR_CALL = CALLS.replace("^", "0")
check(module([ALLOCATES, *GAP, FAR_CALL, *GAP, FAR_CALL]), {DEALLOCATE, TO_LLVM},
      ["_mlir_ciface_f0"])
check(module([ALLOCATES.replace("func.func", "func.func private"), *GAP, FAR_CALL]), set(),
      steps=[STEPS[0], "buffer-deallocation-pipeline{private-function-dynamic-ownership}"])

# What ties the module together keeps it whole.
check(module([*GAP, CONSTANT, *GAP]), set(), ["@__constant_2xf32"], STEPS[:1])
check(module([ASSERTS, *GAP, ASSERTS]), {BUFFERIZE, DEALLOCATE}, ["@assert_msg_0"])
check(module([*GAP, FREES, *GAP, "llvm.func @free(!llvm.ptr)"]), set(), steps=STEPS[6:])
check(module([*GAP, *GAP]), set(), steps=["convert-to-llvm{filter-dialects=arith}"])

# Errors come in one order.
ENDLESS = "func.func @f#(%m: memref<2xf32>) { cf.br @a\n@a: cf.br @a }"
broken = module([ENDLESS, *GAP, ENDLESS, *GAP, ENDLESS]).replace("@a", "^a")
serial, parallel = (run(broken, "-j", jobs) for jobs in ("1", "3"))
assert serial.returncode == parallel.returncode == 1
assert serial.stderr == parallel.stderr, serial.stderr + parallel.stderr
assert "step 1 (one-shot-bufferize) failed" in serial.stderr

# A contract that hides a declaration is an error, and never a module with two of them.
wrong = run(module([FREES, *GAP, FREES]), steps=["convert-to-llvm"],
            contracts={"convert-to-llvm": {"separable": {}}})
assert wrong.returncode == 1 and "'malloc'" in wrong.stderr and "'declares'" in wrong.stderr

# The report is right about each step, wherever its counts were taken.
ir = module([*GAP, ALLOCATES, *GAP, MAY_ALIAS, FREES, GLOBAL])
texts = [run(ir, "--mlir-print-op-generic", "--mlir-print-debuginfo", "--to", str(step)).stdout
         for step in range(1, len(STEPS) + 1)]
with tempfile.NamedTemporaryFile(suffix=".json") as file:
    run(ir, "-j3", "--report", file.name)
    report = json.loads(Path(file.name).read_text())["steps"]
assert [step["ops_after"] for step in report] == [len(re.findall(r'"\w+\.[\w.]+"\(', text))
                                                  for text in texts]
changed = [before != after for before, after in zip(texts, texts[1:])]
assert [step["changed"] for step in report[1:]] == changed and not all(changed)
