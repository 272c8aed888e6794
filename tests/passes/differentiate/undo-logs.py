# RUN: %python %s
"""A loop that updates a part of a tensor or a buffer stores only what it overwrites.

Each program goes through a matrix a column at a time, as a Cholesky factorization does, and
computes the column from the whole matrix or from all to its left.
"""

from string import Template

import numpy as np

import derivatives
import driver

PRELUDE = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant $n : index
  %zero = arith.constant 0.0 : f64"""
NEW_COLUMN = """
    %row = tensor.extract_slice %a[%j, 0] [1, $n] [1, 1] : $T to $V
    %sums = linalg.matvec ins(%a, %row : $T, $V) outs(%row : $V) -> $V
    %column = math.sin %sums : $V"""
INSERT = "%next = tensor.insert_slice %column into %a[0, %j] [$n, 1] [1, 1] : $V into $T"
BY_ELEMENTS = """
    %next = scf.for %i = %j to %n step %c1 iter_args(%b = %a) -> $T {
      %odd = arith.index_cast %i : index to i1
      %c = scf.if %odd -> $T {
        %e = tensor.extract %column[%i] : $V
        %d = tensor.insert %e into %b[%i, %j] : $T
        scf.yield %d : $T
      } else {
        scf.yield %b : $T
      }
      scf.yield %c : $T
    }"""
IN_A_BRANCH = f"""
    %odd = arith.index_cast %j : index to i1
    %next = scf.if %odd -> $T {{
      {INSERT.replace("%next", "%b")}
      scf.yield %b : $T
    }} else {{
      scf.yield %a : $T
    }}"""


def on_tensor(name, update):
    return f"""func.func @{name}(%x: $T) -> $T {{{PRELUDE}
  %r = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> $T {{{NEW_COLUMN}
    {update}
    scf.yield %next : $T
  }}
  return %r : $T
}}"""


def on_buffer(name, body):
    return f"""func.func @{name}(%x: $T) -> $T {{{PRELUDE}
  %a = memref.alloc() : $M
  bufferization.materialize_in_destination %x in writable %a : ($T, $M) -> ()
  scf.for %j = %c0 to %n step %c1 {{{body}
  }}
  memref.store %zero, %a[%c1, %c0] : $M
  %r = bufferization.to_tensor %a restrict : $M to $T
  return %r : $T
}}"""


PROGRAMS = "\n".join([
    on_tensor("slices", INSERT), on_tensor("elements", BY_ELEMENTS),
    on_tensor("branch", IN_A_BRANCH),
    f"""func.func @until_done(%x: $T) -> $T {{{PRELUDE}
  %r:2 = scf.while (%a = %x, %j = %c0) : ($T, index) -> ($T, index) {{
    %more = arith.cmpi slt, %j, %n : index
    scf.condition(%more) %a, %j : $T, index
  }} do {{
  ^bb0(%a: $T, %j: index):{NEW_COLUMN}
    {INSERT}
    %k = arith.addi %j, %c1 : index
    scf.yield %next, %k : $T, index
  }}
  return %r#0 : $T
}}""",
    on_buffer("views", """
    %left = memref.subview %a[0, 0] [$n, %j] [1, 1] : $M to $LEFT
    %row = memref.subview %a[%j, 0] [1, %j] [1, 1] : $M to $ROW
    %column = memref.subview %a[0, %j] [$n, 1] [1, 1] : $M to $COLUMN
    linalg.matvec ins(%left, %row : $LEFT, $ROW) outs(%column : $COLUMN)
    linalg.tanh ins(%column : $COLUMN) outs(%column : $COLUMN)"""),
    on_buffer("loads", """
    scf.for %i = %j to %n step %c1 {
      %old = memref.load %a[%i, %j] : $M
      %sum = scf.for %k = %c0 to %j step %c1 iter_args(%s = %old) -> f64 {
        %p = memref.load %a[%i, %k] : $M
        %q = memref.load %a[%j, %k] : $M
        %t = math.fma %p, %q, %s : f64
        scf.yield %t : f64
      }
      %new = math.sin %sum : f64
      memref.store %new, %a[%i, %j] : $M
    }""")])


def programs_at(n):
    return Template(PROGRAMS).substitute(
        n=n, T=f"tensor<{n}x{n}xf64>", V=f"tensor<{n}xf64>", M=f"memref<{n}x{n}xf64>",
        LEFT=f"memref<{n}x?xf64, strided<[{n}, 1]>>", ROW="memref<?xf64, strided<[1], offset: ?>>",
        COLUMN=f"memref<{n}xf64, strided<[{n}], offset: ?>>")


derivatives.check(programs_at(6))
derivatives.check(programs_at(6), second_order=True)
derivatives.check(programs_at(6), checkpoint="2")
derivatives.check(programs_at(6), batch="after")

N = 96
matrix = np.full((N, N), 0.01)
for case in derivatives.cases_of(programs_at(N)):
    steps = [{"differentiate": {"function": case.name, "mode": "reverse"}}, {"include": "llvm"}]
    run = driver.execute(programs_at(N), steps, f"vjp_{case.name}", [matrix, matrix],
                         flags=["-O", "0"])
    print(f"{case.name}: {run.peak_bytes / matrix.nbytes:.1f} matrices")
    assert run.peak_bytes < 12 * matrix.nbytes, case.name
