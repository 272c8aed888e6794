"""Large inputs, each with one small cause of a failure in an upstream pass."""

import random

# Harmless steps, so that the guilty one is the tenth.
STEPS = ["cse", "symbol-dce", "loop-invariant-code-motion", "sccp", "lower-affine", "cse",
         "control-flow-sink", "topological-sort", "cse"]

# `optimize-allocation-liveness` crashes on a buffer that is passed to a block.
CRASH = """
%local = memref.alloca() : memref<8xf64>
%flag = arith.cmpf olt, {x}, %x : f64
cf.cond_br %flag, ^scratch, ^exit(%local : memref<8xf64>)
^scratch:
%heap = memref.alloc() : memref<8xf64>
memref.dealloc %heap : memref<8xf64>
cf.br ^exit(%heap : memref<8xf64>)
^exit(%handle: memref<8xf64>):
%needle = memref.load %handle[%c1] : memref<8xf64>
"""

# `buffer-deallocation-pipeline` copies a returned argument, and so loses a write to it.
MISCOMPILE = """
%cells = memref.alloc() : memref<8xf64>
memref.store %x, %cells[%c1] : memref<8xf64>
%alias = func.call @pass_on(%cells) : (memref<8xf64>) -> memref<8xf64>
%other = arith.addf {x}, %nine : f64
memref.store %other, %alias[%c1] : memref<8xf64>
%needle = memref.load %cells[%c1] : memref<8xf64>
"""

HAY = ["""
%{v}a = arith.mulf {x}, {y} : f64
%{v}b = arith.addf %{v}a, {x} : f64
%{v} = math.sin %{v}b : f64
""", """
%{v} = scf.for %{v}i = %c0 to %c3 step %c1 iter_args(%{v}a = {x}) -> f64 {{
  %{v}b = arith.subf %{v}a, {y} : f64
  %{v}c = math.cos %{v}b : f64
  scf.yield %{v}c : f64
}}
""", """
%{v}a = arith.cmpf olt, {x}, {y} : f64
%{v} = scf.if %{v}a -> f64 {{
  %{v}b = arith.addf {x}, {y} : f64
  scf.yield %{v}b : f64
}} else {{
  scf.yield {x} : f64
}}
"""]


def bury(needle: str, ops: int, functions: int = 10) -> str:
    """About `ops` live ops, in functions that @main calls in turn. The middle one has `needle`."""
    rng = random.Random(ops)
    text = ("func.func private @pass_on(%cells: memref<8xf64>) -> memref<8xf64> {\n"
            "return %cells : memref<8xf64>\n}\n")
    pieces = ops // functions // 4
    for f in range(functions):
        text += f"func.func @f{f}(%x: f64) -> f64 {{\n%nine = arith.constant 9.0 : f64\n"
        text += "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 3))
        values = ["%x"]
        for i in range(pieces):
            if (f, i) == (functions // 2, pieces // 2):
                text += needle.format(x=values[-1])
                values.append("%needle")
            text += rng.choice(HAY).format(v=f"v{i}", x=values[-1], y=rng.choice(values))
            values.append(f"%v{i}")
        # Added last, so that nothing damps a wrong value away.
        last = "%needle" if "%needle" in values else "%x"
        text += f"%sum = arith.addf {values[-1]}, {last} : f64\nreturn %sum : f64\n}}\n"
    calls = "".join(f"%r{f + 1} = func.call @f{f}(%r{f}) : (f64) -> f64\n"
                    for f in range(functions))
    return f"{text}func.func @main(%r0: f64) -> f64 {{\n{calls}return %r{functions} : f64\n}}\n"
