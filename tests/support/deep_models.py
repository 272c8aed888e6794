"""Deep and long programs, whose gradients need much memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def _layer(x: str, w: str, result: str, rows: int, width: int) -> str:
    """`result = tanh(x @ w)`, as a front end writes it."""
    a, m = f"tensor<{rows}x{width}xf32>", f"tensor<{width}x{width}xf32>"
    return f"""
  {result}_zero = arith.constant 0.0 : f32
  {result}_empty = tensor.empty() : {a}
  {result}_init = linalg.fill ins({result}_zero : f32) outs({result}_empty : {a}) -> {a}
  {result}_sums = linalg.matmul ins({x}, {w} : {a}, {m}) outs({result}_init : {a}) -> {a}
  {result} = linalg.tanh ins({result}_sums : {a}) outs({result}_empty : {a}) -> {a}"""


def _loss(weights: int, body: str, last: str, rows: int, width: int) -> str:
    a = f"tensor<{rows}x{width}xf32>"
    arguments = "".join(f", %w{i}: tensor<{width}x{width}xf32>" for i in range(weights))
    return f"""func.func @loss(%x0: {a}{arguments}) -> f32 {{{body}
  %squares = arith.mulf {last}, {last} : {a}
  %start = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce {{ arith.addf }} ins(%squares : {a}) outs(%start : tensor<f32>)
      dimensions = [0, 1]
  %loss = tensor.extract %sum[] : tensor<f32>
  return %loss : f32
}}
"""


def unrolled(layers: int, rows: int, width: int) -> str:
    """`@loss(x, w0, w1, ...)`: the sum of the squares of the last of `layers` layers."""
    body = "".join(_layer(f"%x{i}", f"%w{i}", f"%x{i + 1}", rows, width) for i in range(layers))
    return _loss(layers, body, f"%x{layers}", rows, width)


def called(layers: int, rows: int, width: int) -> str:
    """The same, with a call for each layer that is never inlined."""
    a, m = f"tensor<{rows}x{width}xf32>", f"tensor<{width}x{width}xf32>"
    body = "".join(f"\n  %x{i + 1} = call @layer(%x{i}, %w{i}) : ({a}, {m}) -> {a}"
                   for i in range(layers))
    return (f"func.func private @layer(%x: {a}, %w: {m}) -> {a} attributes {{no_inline}} {{"
            f"{_layer('%x', '%w', '%y', rows, width)}\n  return %y : {a}\n}}\n"
            + _loss(layers, body, f"%x{layers}", rows, width))


def recurrent(steps: int, rows: int, width: int) -> str:
    """`@loss(x, w0)`: a loop that applies one layer `steps` times."""
    a = f"tensor<{rows}x{width}xf32>"
    body = f"""
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant {steps} : index
  %last = scf.for %i = %c0 to %steps step %c1 iter_args(%x = %x0) -> {a} {{
    {_layer("%x", "%w0", "%y", rows, width)}
    scf.yield %y : {a}
  }}"""
    return _loss(1, body, "%last", rows, width)


def arguments(weights: int, rows: int, width: int) -> list[NDArray[Any]]:
    """Orthogonal weights, under which the values neither vanish nor saturate."""
    random = np.random.default_rng(0)
    arrays = [random.normal(0, 0.5, (rows, width))]
    arrays += [1.05 * np.linalg.qr(random.normal(size=(width, width)))[0] for _ in range(weights)]
    return [np.ascontiguousarray(array, np.float32) for array in arrays]
