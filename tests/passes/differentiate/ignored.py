# RUN: %python %s
"""Lowering before `differentiate` keeps what `enzyme.ignore_derivatives` marks."""

import numpy as np

import driver

T = "tensor<2xf64>"
IR = f"""func.func @f(%x: {T}) -> f64 {{
  %square = arith.mulf %x, %x : {T}
  %fixed = enzyme.ignore_derivatives %square : {T} -> {T}
  %product = arith.mulf %x, %fixed : {T}
  %first = arith.constant 0 : index
  %y = tensor.extract %product[%first] : {T}
  %constant = enzyme.ignore_derivatives %y : f64 -> f64
  %sum = arith.addf %y, %constant : f64
  return %sum : f64
}}"""
x = np.array([3.0, 5.0])
FORWARD = {"differentiate": {"function": "f", "mode": "forward"}}
GRADIENT = {"differentiate": {"function": "f"}}

for last in "llvm", "cpu":
    for first in {"lower-to": "linalg"}, {"differentiate": {"keep-ignored": True}}:
        run = driver.execute(IR, [first, GRADIENT, {"include": last}], "grad_f", [x])
        assert run.results[0] == 54
        np.testing.assert_array_equal(run.results[1], [9, 0])
    run = driver.execute(IR, [{"include": "bufferize"}, FORWARD, {"include": last}], "jvp_f",
                         [x, np.ones(2)])
    assert run.results == [54, 9], run.results

assert "ignore_derivatives" not in driver.transform(IR, "cpu")
