# RUN: %python %s
"""`cpu-fuse` drops and redirects slices only where that keeps every element."""

import itertools

import numpy as np

import driver

M, ROW = "tensor<6x8xf32>", "tensor<8xf32>"
x = np.arange(48, dtype=np.float32).reshape(6, 8)
PLACES = {"arith.addi %i, %c0": lambda i: i, "arith.subi %c5, %i": lambda i: 5 - i,
          "arith.divui %i, %c2": lambda i: i // 2, "arith.subi %i, %i": lambda i: 0}


def write_loop(name, read, write, trips, start, keeps):
    """Each trip adds a row of the matrix to a total, and then replaces a row with that."""
    return f"""
      func.func @{name}(%x: {M}) -> ({ROW}, {M}) {{
        {" ".join(f"%c{n} = arith.constant {n} : index" for n in range(7))}
        %sevens = arith.constant dense<7.0> : {M}
        %ones = arith.constant dense<1.0> : {ROW}
        %r:2 = scf.for %i = %c0 to %c{trips} step %c1 iter_args(%m = {start}, %sum = %ones)
            -> ({M}, {ROW}) {{
          %from = {read} : index
          %to = {write} : index
          %row = tensor.extract_slice %m[%from, 0] [1, 8] [1, 1] : {M} to {ROW}
          %more = arith.addf %sum, %row : {ROW}
          %square = arith.mulf %more, %more : {ROW}
          %next = tensor.insert_slice %square into %m[%to, 0] [1, 8] [1, 1] : {ROW} into {M}
          scf.yield %next, %more : {M}, {ROW}
        }}
        return %r#1, {"%r#0" if keeps else "%x"} : {ROW}, {M}
      }}"""


def run_loop(read, write, trips, start, keeps):
    matrix, total = np.full_like(x, 7) if start == "%sevens" else x.copy(), np.ones(8, np.float32)
    for i in range(trips):
        total = total + matrix[PLACES[read](i)]
        matrix[PLACES[write](i)] = total * total
    return [total, matrix if keeps else x]


places = [(place, place) for place in PLACES] + [tuple(PLACES)[:2]]
cases = [(*place, *rest) for place in places
         for rest in itertools.product([4, 6], ["%x", "%sevens"], [False, True])]
text = "".join(write_loop(f"f{n}", *case) for n, case in enumerate(cases))
types = ", ".join([ROW, M] * len(cases))
calls = "\n".join(f"%r{n}:2 = call @f{n}(%x) : ({M}) -> ({ROW}, {M})" for n in range(len(cases)))
results = ", ".join(f"%r{n}#0, %r{n}#1" for n in range(len(cases)))
run = driver.execute(
    f"{text} func.func @main(%x: {M}) -> ({types}) {{ {calls} return {results} : {types} }}",
    "cpu", args=[x])
with np.errstate(over="ignore"):
    for n, case in enumerate(cases):
        np.testing.assert_equal(run.results[2 * n:2 * n + 2], run_loop(*case), err_msg=str(case))

# Rows that nothing reads again are not written, and a start that all trips replace is not read.
straight = [next(iter(PLACES))] * 2
fused = driver.transform(write_loop("f", *straight, 6, "%x", False), "cpu", flags=["--to=fusion"])
assert "insert_slice" not in fused, fused
fused = driver.transform(write_loop("f", *straight, 6, "%sevens", True), "cpu",
                         flags=["--to=fusion"])
assert f"dense<7.000000e+00> : {M}" not in fused, fused

# Slices beside an insertion, across it, and of a broadcast.
SLICES = f"""
  func.func @main(%x: {M}, %i: index)
      -> (tensor<6x4xf32>, tensor<6x5xf32>, {ROW}, tensor<3x8xf32>) {{
    %zeros = arith.constant dense<0.0> : tensor<6x4xf32>
    %a = tensor.insert_slice %zeros into %x[0, 0] [6, 4] [1, 1] : tensor<6x4xf32> into {M}
    %beside = tensor.extract_slice %a[0, 4] [6, 4] [1, 1] : {M} to tensor<6x4xf32>
    %b = tensor.insert_slice %zeros into %x[0, 4] [6, 4] [1, 1] : tensor<6x4xf32> into {M}
    %across = tensor.extract_slice %b[0, 0] [6, 5] [1, 1] : {M} to tensor<6x5xf32>
    %empty = tensor.empty() : tensor<6x3x8xf32>
    %c = linalg.broadcast ins(%x : {M}) outs(%empty : tensor<6x3x8xf32>) dimensions = [1]
    %row = tensor.extract_slice %c[%i, 2, 0] [1, 1, 8] [1, 1, 1] : tensor<6x3x8xf32> to {ROW}
    %rows = tensor.extract_slice %c[%i, 0, 0] [1, 3, 8] [1, 1, 1]
        : tensor<6x3x8xf32> to tensor<3x8xf32>
    return %beside, %across, %row, %rows : tensor<6x4xf32>, tensor<6x5xf32>, {ROW}, tensor<3x8xf32>
  }}"""
np.testing.assert_equal(driver.execute(SLICES, "cpu", args=[x, 4]).results,
                        [x[:, 4:], x[:, :5] * [1, 1, 1, 1, 0], x[4], np.stack([x[4]] * 3)])
