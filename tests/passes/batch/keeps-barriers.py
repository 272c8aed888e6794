# RUN: %python %s
"""`ignore_derivatives` still holds for a derivative taken after a batch of a derivative."""

import numpy as np

import driver

IR = """
func.func @f(%x: f64) -> f64 {
  %constant = enzyme.ignore_derivatives %x : f64 -> f64
  %y = arith.mulf %x, %constant : f64
  return %y : f64
}
"""
x = np.array([2.0, 3.0])
run = driver.execute(IR, [
    {"differentiate": {"function": "f"}},
    {"batch": {"function": "f", "sizes": [2]}},
    {"differentiate": {"function": "batched_f", "mode": "forward"}},
], "jvp_batched_f", [x, np.ones(2)])
np.testing.assert_array_equal(run.results, [x * x, x])
