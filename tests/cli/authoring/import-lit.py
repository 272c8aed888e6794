# RUN: %python %s %llvm_libs
# END.
"""The RUN and CHECK lines of a lit test become tests, which fail when those would."""

import sys
from pathlib import Path

import yaml

from recipes import INPUT, finish, run, same, start, write

start()


def imported(text, *flags, says=()):
    """The recipe of a test, in another folder than that. Without a warning, unless one is said."""
    Path("out").mkdir(exist_ok=True)
    run("import", write("my tests/a.mlir", text), "-o", "out/r.yaml", *flags,
        *([] if says else ["--strict"]), says=says, case=text)
    return yaml.safe_load(Path("out/r.yaml").read_text())


def verdicts(*flags, status=0):
    output = run("test", "out/r.yaml", *flags, status=status, case=Path("out/r.yaml").read_text())
    return [line.replace(" out/r.yaml:", "") for line in output.splitlines()
            if line.startswith(("PASS", "FAIL"))]


PREFIXES = """\
// RUN: mlir-opt %s --cse | FileCheck %s --check-prefixes=CHECK,SHARED
// RUN: mlir-opt %s -canonicalize -o %t
// RUN: FileCheck --input-file=%t %s --check-prefix CHECK-FOLDED \\
// RUN:   --implicit-check-not=arith.constant
// RUN: mlir-opt < %s | mlir-opt | FileCheck %s -DNAME=main -check-prefix=SAME
// RUN: cat %s | mlir-opt --cse | FileCheck %s
// CHECK-LABEL: @main
// SHARED-COUNT-1: arith.muli
// SHARED-NOT: arith.muli
// CHECK-FOLDED-COUNT-2: arith.muli
// SAME: @[[NAME]]
// SAME-COUNT-2: arith.addi
"""
recipe = imported(PREFIXES + INPUT)
same(recipe["params"], {"shared": True, "folded": False}, "a switch for each pipeline")
same(verdicts(), ["PASS shared", "PASS folded", "PASS same", "PASS run-6"], "four RUN lines")
same(run("explain", "--pipeline", "out/r.yaml"), "builtin.module(cse)\n", "the default")
write("my tests/a.mlir", PREFIXES + INPUT.replace("%y = arith.muli %same,", "%y = arith.muli %a,"))
same(verdicts(status=1), ["FAIL shared", "PASS folded", "PASS same", "PASS run-6"], "another input")

imported("""\
// RUN: mlir-opt -split-input-file -verify-diagnostics %s -allow-unregistered-dialect \\
// RUN:   -mlir-print-op-generic --pass-pipeline='builtin.module(cse)' | FileCheck %s
func.func @f() -> i32 {
  // expected-error@+1 {{has 0 operands}}
  return
}
// -----
// CHECK: "builtin.module"
"my.op"() : () -> ()
""")
same("with --mlir-print-op-generic" in Path("out/r.yaml").read_text(), True, "a flag to pass on")
same(verdicts("--mlir-print-op-generic"), ["PASS run-1"], "chunks and diagnostics")

recipe = imported("""\
// DEFINE: %{lower} = mlir-opt %s -convert-vector-to-llvm -convert-to-llvm
// RUN: %{lower} -reconcile-unrealized-casts | \\
// RUN: mlir-runner -e show -entry-point-result=void -shared-libs=%mlir_c_runner_utils | \\
// RUN: FileCheck %s
func.func @show() {
  %x = arith.constant 42 : i32
  // CHECK: 42
  vector.print %x : i32
  return
}
""")
same(recipe["target"], "llvm", "a runner")
same(verdicts(f"--shared-libs={sys.argv[1]}/libmlir_c_runner_utils.so"), ["PASS run-2"], "its test")

write("my tests/library.mlir", "module attributes {transform.with_named_sequence} {}")
recipe = imported('// RUN: mlir-opt %s -transform-preload-library="'
                  "transform-library-paths='%p/library.mlir'\"\n")
same(recipe["pipeline"],
     [{"transform-preload-library": {"transform-library-paths": ["my tests/library.mlir"]}}], "%p")

for line, text in [
    ("not mlir-opt %s --cse 2>&1 | FileCheck %s", "expects the tool to fail"),
    ("mlir-opt %s --cse | mlir-translate -mlir-to-llvmir | FileCheck %s", "another program"),
    ("mlir-opt %s --cse | mlir-runner -entry-point-result=i32 | FileCheck %s", "the result"),
    ("mlir-opt %s --cse --mlir-print-ir-after-all 2>&1 | FileCheck %s", "nothing like --mlir"),
    ("mlir-opt %s --cse | FileCheck %S/absent.txt", "no file"),
    ("mlir-opt %s --cse | FileCheck %s --comment-prefixes=X", "nothing like --comment"),
    ("python3 make.py | mlir-opt --cse | FileCheck %s", "makes its input"),
]:
    recipe = imported(f"// RUN: {line}\n", says=("a.mlir:1:", "this check is left out", text))
    same((recipe["pipeline"], "tests" in recipe), (["cse"], False), line)

finish()
