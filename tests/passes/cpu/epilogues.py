# RUN: %python %s
"""An op that runs in a contraction's last store is applied once to each finished element."""

import numpy as np

import driver
from linalg_programs import Program


def add_layer(program, rows, columns, depth, bias, dtype=np.float32, starts_empty=True):
    """`max(a @ b + bias, 1)` for a batch of two. `bias` lists the axes that it has."""
    shape, axes = [2, rows, columns], ["d0", "d1", "d2"]
    start = (program.filled(shape, 0, dtype) if starts_empty
             else program.small_integers(shape, dtype))
    product = program.generic(
        [*shape, depth], [(program.small_integers([2, rows, depth], dtype), ["d0", "d1", "d3"]),
                          (program.small_integers([depth, columns], dtype), ["d3", "d2"])],
        (start, axes), lambda a, b: program.binary("mul", a, b), "add")
    inputs = [(product, axes)]
    if bias:
        inputs.append((program.small_integers([shape[axis] for axis in bias], dtype),
                       [axes[axis] for axis in bias]))

    def finish(total, *terms):
        for term in terms:
            total = program.binary("sub", term, total)
        return program.binary("max", total, program.constant(1, dtype))

    program.results.append(program.generic(shape, inputs, (program.empty(shape, dtype), axes),
                                           finish))


def count_fused(*layers, **params):
    program = Program(seed=0)
    for layer in layers:
        add_layer(program, *layer)
    program.check("cpu", **params)
    return driver.explain(program.text(), "cpu", params=params).count("with the op after it")


# Ragged tiles, several blocks of columns, and several of depth.
assert count_fused((61, 2203, 5, [2])) == 1
assert count_fused((61, 2203, 5, [0, 1, 2], np.int32, False), threads=2) == 1
assert count_fused((31, 2203, 9, [], np.float64)) == 1
# Layers that are alike share one function, with the epilogue in it.
assert count_fused(*[(61, 2203, 5, [2])] * 2) == 1
# The kernel would have to gather this bias, and the other result is too small.
assert count_fused((61, 2203, 5, [1]), (61, 100, 5, [2])) == 0

a, b, bias = (np.random.default_rng(0).integers(-4, 5, shape).astype(np.float32)
              for shape in [(250, 300), (300, 1100), (1100,)])
A, B, C = "tensor<250x300xf32>", "tensor<300x1100xf32>", "tensor<250x1100xf32>"
LAYER = f"""
  func.func @main(%a: {A}, %b: {B}, %bias: tensor<1100xf32>) -> {C} {{
    %zeros = arith.constant dense<0.0> : {C}
    %c = linalg.matmul ins(%a, %b : {A}, {B}) outs(%zeros : {C}) -> {C}
    %wide = linalg.broadcast ins(%bias : tensor<1100xf32>) outs(%zeros : {C}) dimensions = [0]
    %sum = arith.addf %c, %wide : {C}
    %y = arith.maximumf %sum, %zeros : {C}
    return %y : {C}
  }}"""
assert "with the op after it" in driver.explain(LAYER, "cpu")
# With small weights, blocks of rows would do too, but they are slower.
assert "with the op after it" in driver.explain(LAYER.replace("300", "30").replace("250", "2048"),
                                                "cpu")
np.testing.assert_equal(driver.execute(LAYER, "cpu", args=[a, b, bias]).results[0],
                        np.maximum(a @ b + bias, 0))
