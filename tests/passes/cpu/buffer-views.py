# RUN: %python %s
"""`cpu` moves no read of a buffer past a write to it."""

import numpy as np

import driver

T = "tensor<32x32xf64>"
TRANSPOSE = f"linalg.transpose ins(@ : {T}) outs(%e : {T}) permutation = [1, 0]"


def binary(op, a, b, init="%e"):
    return f"linalg.{op} ins({a}, {b} : {T}, {T}) outs({init} : {T}) -> {T}"


def check(before, after, expected):
    """%t views a buffer that changes between the two groups of ops, which give %r."""
    run = driver.execute(f"""func.func @main(%x: {T}) -> {T} {{
      %m = memref.alloc() : memref<32x32xf64>
      %zero = arith.constant 0.0 : f64
      %three = arith.constant 3.0 : f64
      linalg.fill ins(%three : f64) outs(%m : memref<32x32xf64>)
      %t = bufferization.to_tensor %m restrict : memref<32x32xf64> to {T}
      %e = tensor.empty() : {T}
      %zeros = linalg.fill ins(%zero : f64) outs(%e : {T}) -> {T}
      {before}
      linalg.fill ins(%zero : f64) outs(%m : memref<32x32xf64>)
      memref.dealloc %m : memref<32x32xf64>
      {after}
      return %r : {T}
    }}""", "cpu", args=[x])
    np.testing.assert_array_equal(run.results[0], expected)


x = np.random.default_rng(0).integers(1, 9, (32, 32)).astype(float)
t = np.full((32, 32), 3.0)
check("%a = " + binary("add", "%t", "%x"), "%r = " + binary("mul", "%a", "%a"), (t + x) ** 2)
check("%a = " + TRANSPOSE.replace("@", "%t"), "%r = " + binary("matmul", "%a", "%x", "%zeros"),
      t.T @ x)
check("%a = " + binary("matmul", "%t", "%x", "%zeros"), "%r = " + TRANSPOSE.replace("@", "%a"),
      (t @ x).T)
# Merging %a with %c would have to move %b.
check(f"%a = {binary('add', '%x', '%x')}\n%b = {binary('matmul', '%a', '%t', '%zeros')}",
      f"%c = {binary('mul', '%x', '%x')}\n%r = {binary('matmul', '%b', '%c', '%zeros')}",
      (x + x) @ t @ (x * x))
