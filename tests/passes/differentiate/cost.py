# RUN: %python %s %workloads
"""An adjoint costs a small multiple of its primal at any size, and tapes stay small.

Work is counted exactly, by a copy of the bufferized program that ticks at each floating-point op
and each store.
"""

import re
import sys
from pathlib import Path
from string import Template

import numpy as np

import driver

MAX_RATIO = 12
TICKED = re.compile(r"^ *(%\w+ = (arith\.\w+f|math\.\w+) |memref\.store )", re.M)
COUNTER = """
memref.global "private" @ticks : memref<i64> = dense<0>
func.func private @tick() -> i64 {
  %one = arith.constant 1 : i64
  %ticks = memref.get_global @ticks : memref<i64>
  %old = memref.atomic_rmw addi %one, %ticks[] : (i64, memref<i64>) -> i64
  return %old : i64
}
"""
PRELUDE = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant $n : index
  %one = arith.constant 1.0 : f64
  %init = arith.constant dense<1.0> : tensor<f64>
"""
# Each maps %x, a tensor of $n numbers, to a number %r.
BODIES = {
    "product": """
      %p = linalg.reduce { arith.mulf } ins(%x : $T) outs(%init : tensor<f64>) dimensions = [0]
      %r = tensor.extract %p[] : tensor<f64>""",
    "maximum": """
      %p = linalg.reduce { arith.maximumf } ins(%x : $T) outs(%init : tensor<f64>) dimensions = [0]
      %r = tensor.extract %p[] : tensor<f64>""",
    "gather": """
      %g = tensor.generate {
      ^bb0(%i: index):
        %j = arith.shrui %i, %c1 : index
        %e = tensor.extract %x[%j] : $T
        tensor.yield %e : f64
      } : $T
      %p = linalg.dot ins(%g, %x : $T, $T) outs(%init : tensor<f64>) -> tensor<f64>
      %r = tensor.extract %p[] : tensor<f64>""",
    "scan_in_place": """
      %s = scf.for %i = %c1 to %n step %c1 iter_args(%u = %x) -> $T {
        %j = arith.subi %i, %c1 : index
        %odd = arith.index_cast %i : index to i1
        %v = scf.if %odd -> $T {
          %a = tensor.extract %u[%j] : $T
          %b = tensor.extract %u[%i] : $T
          %p = arith.mulf %a, %b : f64
          %w = tensor.insert %p into %u[%i] : $T
          scf.yield %w : $T
        } else {
          scf.yield %u : $T
        }
        scf.yield %v : $T
      }
      %r = tensor.extract %s[%c1] : $T""",
    "slices": """
      %s = scf.for %i = %c0 to %n step %c1 iter_args(%u = %x) -> $T {
        %a = tensor.extract_slice %u[%i] [1] [1] : $T to tensor<1xf64>
        %b = math.sin %a : tensor<1xf64>
        %v = tensor.insert_slice %b into %u[%i] [1] [1] : tensor<1xf64> into $T
        scf.yield %v : $T
      }
      %r = tensor.extract %s[%c1] : $T""",
    "while": """
      %r, %k = scf.while (%p = %one, %i = %c0) : (f64, index) -> (f64, index) {
        %more = arith.cmpi ult, %i, %n : index
        scf.condition(%more) %p, %i : f64, index
      } do {
      ^bb0(%p: f64, %i: index):
        %e = tensor.extract %x[%i] : $T
        %q = math.fma %p, %e, %e : f64
        %s = math.sin %q : f64
        %j = arith.addi %i, %c1 : index
        scf.yield %s, %j : f64, index
      }""",
    "recursion": """
      %e = tensor.extract %x[%c0] : $T
      %r = func.call @iterate(%e, %n) : (f64, index) -> f64""",
}
ITERATE = """
func.func private @iterate(%x: f64, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %done, ^leaf, ^more
^leaf:
  return %x : f64
^more:
  %m = arith.subi %n, %c1 : index
  %a = func.call @iterate(%x, %m) : (f64, index) -> f64
  %b = math.fma %a, %x, %x : f64
  %r = math.sin %b : f64
  return %r : f64
}
"""


def work_ratios(ir, functions):
    """For each function, the work of its gradient over its own. `functions` has their shapes."""
    steps = [{"differentiate": {"function": name}} for name in functions]
    main = ["func.func @main() -> (" + ", ".join(["i64"] * (2 * len(functions) + 1)) + ") {",
            "%t0 = func.call @tick() : () -> i64"]
    for number, (name, types) in enumerate(functions.items()):
        names = [f"%a{number}_{i}" for i in range(len(types))]
        main += [f"{value} = arith.constant dense<0.5> : {type}"
                 for value, type in zip(names, types)]
        call = f"{name}({', '.join(names)}) : ({', '.join(types)}) -> (f64"
        main += [f"func.call @{call})", f"%t{2 * number + 1} = func.call @tick() : () -> i64",
                 f"func.call @grad_{call}, {', '.join(types)})",
                 f"%t{2 * number + 2} = func.call @tick() : () -> i64"]
    ticks = [f"%t{i}" for i in range(2 * len(functions) + 1)]
    main += [f"return {', '.join(ticks)} : {', '.join(['i64'] * len(ticks))}", "}"]

    derived = driver.transform(ir, steps).rstrip().removesuffix("}")
    buffers = driver.transform(derived + COUNTER + "\n".join(main) + "}",
                               ["prepare-exports", {"include": "bufferize"}, "canonicalize"])
    buffers = re.sub(r"memref\.copy (\S+), (\S+) : (.*) to (.*)",
                     r"linalg.copy ins(\1 : \3) outs(\2 : \4)", buffers)
    loops = driver.transform(buffers, ["convert-linalg-to-loops"])
    counted = TICKED.sub(r"func.call @tick() : () -> i64\n\g<0>", loops)
    work = np.diff(driver.execute(counted, flags=["-O", "0"]).results)
    return dict(zip(functions, work[1::2] / work[::2]))


def ratios_at(n):
    type = f"tensor<{n}xf64>"
    ir = "".join(f"func.func @{name}(%x: $T) -> f64 {{{PRELUDE}{body}\nreturn %r : f64\n}}\n"
                 for name, body in BODIES.items())
    return work_ratios(Template(ir + ITERATE).substitute(n=n, T=type),
                       {name: [type] for name in BODIES})


small, large = ratios_at(200), ratios_at(2000)
for name in BODIES:
    print(f"{name}: {small[name]:.1f} times the primal's work, {large[name]:.1f} at 10x the size")
    assert 1 < large[name] < min(MAX_RATIO, 1.25 * small[name]), name

paths = sorted((Path(sys.argv[1]) / "small").glob("*.mlir"))
assert paths, "no workloads"
for path in paths:
    ir = path.read_text()
    types = re.findall(r"tensor<\w+>", re.search(r"func\.func[^)]*", ir).group())
    ratio = work_ratios(ir, {path.stem: types})[path.stem]
    print(f"{path.stem}: {ratio:.1f} times the primal's work")
    assert 1 < ratio < 5, path.stem
