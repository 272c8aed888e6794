# RUN: %python %s %llvm_libs
"""The interpreter names undefined behaviour at its op, and otherwise does as compiled code does."""

import re
import sys

from recipes import finish, query, run, same, start, write

PRELUDE = """func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}
func.func @main(%n: index) -> i32 {
  %r = call @inner(%n) : (index) -> i32
  return %r : i32
}
func.func @inner(%n: index) -> i32 {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i32
  %m = memref.alloc() : memref<4xi32>
"""
M = ": memref<4xi32>"
LOAD = f"%x = affine.load %m[0] {M}"


def program(*lines):
    last = "" if "return" in lines[-1] else "return %one : i32"
    return write("p.mlir", PRELUDE + "\n".join([*lines, last, "}"]))


def undefined(what, *lines):
    """The last line is to blame."""
    line = PRELUDE.count("\n") + len(lines)
    run("exec", "none.yaml", program(*lines), "--interpret", "--arg=4", status=1, case=lines[-1],
        says=(f"p.mlir:{line}:", f"undefined behaviour: {what}", "4:8: note: called from here"))


start()
write("none.yaml", "pipeline: []")
undefined("out of bounds", f"memref.store %one, %m[%n] {M}")
undefined("out of bounds", "%t = tensor.splat %one : tensor<4xi32>",
          "%s = tensor.extract_slice %t[%n] [1] [1] : tensor<4xi32> to tensor<1xi32>")
undefined("out of bounds", "%c2 = arith.constant 2 : index",
          f"%v = vector.load %m[%c2] {M}, vector<4xi32>")
undefined("use after free", f"memref.dealloc %m {M}", LOAD)
undefined("double free", f"memref.dealloc %m {M}", f"memref.dealloc %m {M}")
undefined("free of stack memory", f"%s = memref.alloca() {M}", f"memref.dealloc %s {M}")
undefined("division by zero", "%q = arith.remui %one, %zero : i32")
undefined("uninitialized data reaches a branch", LOAD, "%c = arith.cmpi eq, %x, %one : i32",
          "scf.if %c { }")
undefined("uninitialized data reaches an address", LOAD, "%i = arith.index_cast %x : i32 to index",
          f"%y = memref.load %m[%i] {M}")
undefined("poison reaches the output", "%top = arith.constant 2147483647 : i32",
          "%p = arith.addi %top, %one overflow<nsw> : i32", "vector.print %p : i32")
run("exec", "none.yaml", program("%p = ub.poison : i32", "return %p : i32"), "--interpret",
    "--arg=4", status=1, says=("poison reaches result 0", "it comes from this 'ub.poison'"))
run("exec", "none.yaml", program("%u = llvm.mlir.zero : !llvm.ptr"), "--interpret", "--arg=4",
    status=1, says=("has no rule for 'llvm.mlir.zero'",))

# Undefined data may be copied, and the heap is counted alike.
COPIES = program("%b = memref.alloc(%n) {alignment = 64} : memref<?xi32>",
                 f"memref.copy %m, %b {M} to memref<?xi32>", LOAD, f"memref.dealloc %m {M}",
                 "%true = arith.constant true", "%y = arith.select %true, %one, %x : i32",
                 "%c = memref.alloc() : memref<5xf64>", "return %y : i32")
interpreted, compiled = (query("exec", "none.yaml", COPIES, "--arg=4", *flags)
                         for flags in (["--interpret"], []))
same([interpreted[key] for key in ("results", "heap")], [[1], compiled["heap"]], "copies")

PRINTS = program(
    f"linalg.fill ins(%one : i32) outs(%m {M})",
    f"%u = memref.cast %m {M} to memref<*xi32>",
    "call @printMemrefI32(%u) : (memref<*xi32>) -> ()",
    "%f = arith.constant 1.25e-7 : f32", "%cube = memref.alloc() : memref<2x2x3xf32>",
    "linalg.fill ins(%f : f32) outs(%cube : memref<2x2x3xf32>)",
    "%w = memref.cast %cube : memref<2x2x3xf32> to memref<*xf32>",
    "call @printMemrefF32(%w) : (memref<*xf32>) -> ()",
    *(f"%k{i} = arith.constant {text} : {type}\nvector.print %k{i} : {type}"
      for i, (text, type) in enumerate([
          ("-1", "index"), ("-3", "i8"), ("1.0e20", "f64"), ("0.333", "f16"), ("2.5", "bf16"),
          ("0xFF800000", "f32"), ("dense<[true, false]>", "vector<2xi1>"),
          ("dense<7>", "vector<i32>"), ("dense<[[1.5, -0.0], [3.0, 4.0]]>", "vector<2x2xf32>")])),
    'vector.print str "done\\n"')
LIBRARIES = ",".join(f"{sys.argv[1]}/libmlir_{name}runner_utils.so" for name in ("", "c_"))
interpreted, compiled = (re.sub("0x[0-9a-f]+|heap: .*", "", run(
    "exec", "none.yaml", PRINTS, "--arg=4", flag)) for flag in ("--interpret",
                                                                f"--shared-libs={LIBRARIES}"))
same(interpreted, compiled, "printing")
same("( ( 1.5, -0 ), ( 3, 4 ) )" in interpreted, True, interpreted)
finish()
