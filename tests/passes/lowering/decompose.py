# RUN: %python %s
"""Composite ops whose operand and result types disagree, and a format with no infinity."""

import numpy as np

import driver

x = np.array([0.5, -1, 2, 0], np.float32)
softmax, bits = driver.execute("""
    func.func @main(%x: tensor<?xf32>) -> (tensor<4xf32>, tensor<4xi32>) {
      %e = tensor.empty() : tensor<4xf32>
      %s = linalg.softmax dimension(0) ins(%x : tensor<?xf32>) outs(%e : tensor<4xf32>)
          -> tensor<4xf32>
      %b = tensor.bitcast %x : tensor<?xf32> to tensor<4xi32>
      return %s, %b : tensor<4xf32>, tensor<4xi32>
    }""", args=[x]).results
np.testing.assert_allclose(softmax, np.exp(x) / np.exp(x).sum(), 1e-6)
np.testing.assert_array_equal(bits, x.view(np.int32))

folded = driver.transform("""
    func.func @main() -> i1 {
      %x = arith.constant 0.0 : f4E2M1FN
      %r = math.isinf %x : f4E2M1FN
      return %r : i1
    }""", ["decompose-composite-ops", "canonicalize"])
assert "return %false" in folded, folded
