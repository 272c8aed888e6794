# RUN: %python %s
"""For the same pipeline, the output is byte for byte that of mlir-opt, whatever -j is."""

import subprocess

import driver

TESTS = driver.ROOT / "tests"
BUFFERIZE = ("one-shot-bufferize{bufferize-function-boundaries"
             " function-boundary-type-conversion=identity-layout-map}")
PIPELINES = [
    "canonicalize,cse,symbol-dce",
    "func.func(linalg-generalize-named-ops,linalg-fuse-elementwise-ops),inline",
    f"{BUFFERIZE},func.func(convert-linalg-to-affine-loops,affine-loop-tile{{tile-sizes=2,3}}),"
    "lower-affine,canonicalize{top-down=false}",
    f"{BUFFERIZE},buffer-deallocation-pipeline,convert-linalg-to-loops,canonicalize,cse,"
    "convert-scf-to-cf,expand-strided-metadata,lower-affine,convert-to-llvm,"
    "reconcile-unrealized-casts",
]

# Enough functions, with calls among them, for function-local passes to run in parallel.
modules = [subprocess.check_output(["mlir-opt", "--mlir-print-local-scope", path], text=True)
           for path in [*sorted((TESTS / "workloads" / "small").iterdir()),
                        TESTS / "cli" / "check" / "Inputs" / "input.mlir"]]
joined = "\n".join(line for text in modules for line in text.strip().splitlines()[1:-1])

for pipeline in PIPELINES:
    text = f"builtin.module({pipeline})"
    for ir, flags in [(modules[0], []), (joined, []), (joined, ["--mlir-print-op-generic"])]:
        expected = subprocess.check_output(["mlir-opt", f"--pass-pipeline={text}", *flags],
                                           input=ir, text=True)
        for jobs in ("1", "3"):
            assert driver.transform(ir, [text], flags=["-j", jobs, *flags]) == expected, pipeline

# A large module is printed in parallel, unless its parts share aliases or resources.
PLAIN = "".join(f"func.func @f{i}(%x: i32) -> i32 {{ return %x : i32 }}\n" for i in range(200))
for last in ["", "func.func private @g() attributes {a = affine_map<(d) -> (d + 1)>}",
             "func.func private @g() attributes {a = distinct[0]<1>}",
             "func.func private @g() attributes {a = dense_resource<r> : tensor<1xi8>}"]:
    ir = (f"module @m attributes {{a.b = 1}} {{ {PLAIN} {last} }}\n"
          + ('{-# dialect_resources: {builtin: {r: "0x0100000007"}} #-}' if "<r>" in last else ""))
    for flags in [[], ["--mlir-print-debuginfo"], ["--mlir-print-unique-ssa-ids"]]:
        expected = subprocess.check_output(["mlir-opt", "--canonicalize", *flags],
                                           input=ir, text=True)
        assert expected == subprocess.check_output(
            [driver.PROGRAM, "cleanup", "-", "-j2", "--to=1", *flags], input=ir, text=True)

# Lowered parts take a shorter way, so an alias must be found wherever an op may hold it.
LOWERED = "".join(f"llvm.func @f{i}(%x: i32) -> i32 {{ llvm.return %x : i32 }}\n"
                  for i in range(200))
for body in ["", "llvm.br ^next {loop_annotation = #llvm.loop_annotation<mustProgress = true>}",
             "llvm.br ^next {a = affine_map<(d) -> (d + 1)>}",
             "llvm.br ^next {a = distinct[0]<1>}"]:
    ir = f"{LOWERED} llvm.func @g() {{ {body or 'llvm.br ^next'} ^next: llvm.return }}"
    for flags in [[], ["--mlir-print-op-generic"]]:
        expected = subprocess.check_output(["mlir-opt", "--cse", *flags], input=ir, text=True)
        assert driver.transform(ir, ["cse"], flags=["-j2", *flags]) == expected, body

# A pass is nested under its op at any depth.
DEEP = """module { module { gpu.module @kernels { func.func @f(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 { affine.store %x, %m[%i] : memref<8xf32> }
  func.return
} } } }"""
nested = "builtin.module(builtin.module(gpu.module(func.func(affine-loop-tile{tile-size=2}))))"
expected = subprocess.check_output(["mlir-opt", f"--pass-pipeline={nested}"], input=DEEP, text=True)
assert "step 2" in expected
assert driver.transform(DEEP, ["affine-loop-tile{tile-size=2}"]) == expected
