# RUN: %python %s
"""Chains of ops that run in blocks of rows give numpy's results, in less memory."""

import sys

import numpy as np

import driver
from linalg_programs import Program, add_random_graph

# With no features, `cpu-fuse` counts on a small cache, whatever this machine has.
RECIPE = [{"lower-to": "linalg"}, "cpu-fuse", {"include": "llvm"}]


def chain(rows):
    """A product, a reshape, a reduction that is used again, indices, and a sum over all rows."""
    x, h, s = (f"tensor<{rows}x{shape}f64>" for shape in ("4x", "512x", "2x"))
    split, size = f"tensor<{rows}x2x256xf64>", "%n" if rows == "?" else ""
    return f"""func.func @main(%x: {x}, %w: tensor<4x512xf64>, %old: {s})
        -> ({s}, tensor<2x256xf64>, tensor<2x256xf64>, {h}) {{
      %first = arith.constant 0 : index
      %zero = arith.constant 0.0 : f64
      %n = tensor.dim %x, %first : {x}
      %empty = tensor.empty({size}) : {h}
      %zeros = linalg.fill ins(%zero : f64) outs(%empty : {h}) -> {h}
      %h = linalg.matmul ins(%x, %w : {x}, tensor<4x512xf64>) outs(%zeros : {h}) -> {h}
      %split = tensor.expand_shape %h [[0], [1, 2]] output_shape [{size or rows}, 2, 256]
          : {h} into {split}
      %peak = linalg.reduce {{arith.maximumf}} ins(%split : {split}) outs(%old : {s})
          dimensions = [2]
      %blank = tensor.empty({size}) : {split}
      %y = linalg.generic {{iterator_types = ["parallel", "parallel", "parallel"], indexing_maps = [
          affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>,
          affine_map<(i, j, k) -> (i, j, k)>]}}
          ins(%split, %peak : {split}, {s}) outs(%blank : {split}) {{
      ^bb0(%element: f64, %most: f64, %out: f64):
        %row = linalg.index 0 : index
        %whole = arith.index_cast %row : index to i64
        %weight = arith.sitofp %whole : i64 to f64
        %gap = arith.subf %element, %most : f64
        %scaled = arith.mulf %gap, %weight : f64
        linalg.yield %scaled : f64
      }} -> {split}
      %none = arith.constant dense<0.0> : tensor<2x256xf64>
      %sums = linalg.reduce {{arith.addf}} ins(%y : {split}) outs(%none : tensor<2x256xf64>)
          dimensions = [0]
      %squares = arith.mulf %sums, %sums : tensor<2x256xf64>
      %joined = tensor.collapse_shape %y [[0], [1, 2]] : {split} into {h}
      %again = linalg.matmul ins(%x, %w : {x}, tensor<4x512xf64>) outs(%joined : {h}) -> {h}
      return %peak, %sums, %squares, %again : {s}, tensor<2x256xf64>, tensor<2x256xf64>, {h}
    }}"""


rng = np.random.default_rng(0)
for spelled, rows in (1024, 1024), (1021, 1021), ("?", 1021), ("?", 0):
    x, w, old = (rng.integers(-4, 5, shape) * 1.0 for shape in [(rows, 4), (4, 512), (rows, 2)])
    split = (x @ w).reshape(rows, 2, 256)
    peak = np.maximum(split.max(axis=2), old * 10)
    y = (split - peak[..., None]) * np.arange(rows)[:, None, None]
    run = driver.execute(chain(spelled), RECIPE, args=[x, w, old * 10], flags=["-v"])
    assert "in blocks of" in run.stderr and not run.written_args, run.stderr
    for actual, expected in zip(run.results, [peak, y.sum(axis=0), y.sum(axis=0) ** 2,
                                              y.reshape(rows, 512) + x @ w], strict=True):
        np.testing.assert_array_equal(actual, expected)
    # Only the result is as large as all rows.
    assert rows == 0 or run.peak_bytes < 1.5 * y.nbytes, run.peak_bytes

blocked = 0
seeds = range(*map(int, sys.argv[1:] or ["6"]))
for seed in seeds:
    print("seed", seed, flush=True)
    program = Program(seed, dynamic=[0, 0, 0.3][seed % 3])
    add_random_graph(program, [[301, 256], [64, 33, 40]][seed % 2], np.float64, steps=12)
    program.check(RECIPE)
    blocked += "scf.for" in driver.transform(program.text(), ["cpu-fuse"])
assert blocked >= len(seeds) / 3, blocked
