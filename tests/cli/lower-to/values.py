# RUN: %python %s
"""`lower-to: llvm` takes every file of the corpus to code that agrees with numpy."""

import cmath
import math

import numpy as np

import driver

CORPUS = driver.ROOT / "tests" / "Inputs" / "corpus"
rng = np.random.default_rng(0)


def random(*shape):
    return rng.standard_normal(shape).astype(np.float32)


def check(file, entry, args, *expected, tolerance=1e-5):
    for recipe in ([{"lower-to": "llvm"}], "llvm"):
        run = driver.execute(CORPUS / f"{file}.mlir", recipe, entry, args, flags=["--strict"])
        assert len(run.results) == len(expected)
        for actual, wanted in zip(run.results, expected):
            np.testing.assert_allclose(actual, wanted, tolerance, tolerance, err_msg=entry)
        assert run.leaked_bytes == 0 and not run.written_args, entry


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


x, w, b = random(1, 2, 3), random(1, 3, 4), random(1, 1, 4)
check("tosa", "dense", [x, w, b], (1 / (1 + np.exp(-(x @ w + b)))).sum(1)[0])
x, k, b = random(1, 4, 4, 1), random(1, 2, 2, 1), random(1)
padded = np.pad(x[0, :, :, 0], (0, 1))
image = b + sum(padded[i:i + 4, j:j + 4] * k[0, i, j, 0] for i in (0, 1) for j in (0, 1))
pooled = image.reshape(2, 2, 2, 2).max((1, 3))
check("tosa", "convolve", [x, k, b], np.vstack([pooled, pooled]).reshape(1, 4, 2, 1))

x = random(2, 5)
check("tensors", "softmax", [x], softmax(x, 1))
check("buffer-softmax", "softmax", [x], softmax(x, 0))
x = random(2, 3)
padded = np.pad(x, ((1, 0), (0, 1)), constant_values=0.5)
check("tensors", "pad_and_join", [x, 0.5], np.hstack([padded, np.exp(padded) + padded]).ravel())
x = random(5, 6)
padded = np.pad(x, ((0, 1), (0, 0)), constant_values=9)
check("tensors", "pack", [x, 9.0], padded.reshape(3, 2, 2, 3).transpose(2, 0, 3, 1), x)
x = random(2, 3, 4)
check("tensors", "pack_rotated", [x, 2], x.reshape(2, 3, 2, 2).transpose(1, 2, 0, 3))
x = random(4, 3)
check("tensors", "rows", [x], 2 * x[::-1])
check("tensors", "move_rows", [x, np.int32([[3], [0]]), np.int32([[1], [2]])],
      x[[3, 0], None], x[[0, 3, 0, 3]])
check("tensors", "set_diagonal", [x[:3], x[3]], np.where(np.eye(3), x[3], x[:3]))
check("tensors", "restart", [x[0], 7.0], [7, *x[0, 1:]])

erf = math.erf(0.7)
check("scalars", "special", [0.7, 0.5], erf, 0.7 ** (1 / 3), math.asinh(0.7), math.atan2(0.7, erf),
      0.343, 0.7, math.erfc(0.5), False, True, tolerance=1e-3)
check("scalars", "integers", [-7, 2], 49, 30, -3, -4, 49)
check("scalars", "complexes", [0.5, -1.5],
      *cmath.polar(cmath.exp(0.5 - 1.5j) / cmath.sqrt(0.5 - 1.5j)))
check("scalars", "collatz", [27], 111)

a, b = random(2, 3), random(3, 4)
check("vectors", "contract", [a, b], sum(map(math.erf, (a @ b).ravel())), (a @ b)[1, 3])
x = random(8)
check("vectors", "masked_sum", [x, 5], x[:5].sum())

check("buffers", "smooth", [x], 4 * x[:6] * x[2:])
x = random(3, 4)
check("buffers", "column", [x, 6], x[:, 2])
x = random(4, 4)
check("buffers", "squares", [x], x.T ** 2)

# OpenMP wraps each loop body in a memref.alloca_scope, which here holds further loops.
x, w, b = random(1, 2, 3), random(1, 3, 4), random(1, 1, 4)
parallel = [{"include": "bufferize"}, "convert-linalg-to-parallel-loops", "convert-scf-to-openmp"]
run = driver.execute(CORPUS / "tosa.mlir", [*parallel, {"lower-to": "llvm"}], "dense", [x, w, b])
np.testing.assert_allclose(run.results[0], (1 / (1 + np.exp(-(x @ w + b)))).sum(1)[0], 1e-5)

# The code needs no run-time library of MLIR's.
assert "memrefCopy" not in driver.transform(CORPUS / "buffers.mlir", "llvm")
