"""Times the small mlp, batched with shared weights, against a loop over the lanes."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import driver  # noqa: E402

LANES = 1024
WEIGHTS = [(11, 7), (7,), (7, 9), (9,), (9, 5), (5,)]
TYPES = [f"tensor<{'x'.join(map(str, shape))}xf64>" for shape in WEIGHTS]

LOOP = f"""
func.func @loop(%xs: tensor<{LANES}x3x11xf64>,
                {", ".join(f"%w{i}: {type}" for i, type in enumerate(TYPES))},
                %ys: tensor<{LANES}x3x5xf64>) -> tensor<{LANES}xf64> {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %lanes = arith.constant {LANES} : index
  %empty = tensor.empty() : tensor<{LANES}xf64>
  %all = scf.for %i = %c0 to %lanes step %c1 iter_args(%losses = %empty) -> tensor<{LANES}xf64> {{
    %x = tensor.extract_slice %xs[%i, 0, 0] [1, 3, 11] [1, 1, 1]
        : tensor<{LANES}x3x11xf64> to tensor<3x11xf64>
    %y = tensor.extract_slice %ys[%i, 0, 0] [1, 3, 5] [1, 1, 1]
        : tensor<{LANES}x3x5xf64> to tensor<3x5xf64>
    %loss = func.call @mlp(%x, %w0, %w1, %w2, %w3, %w4, %w5, %y)
        : (tensor<3x11xf64>, {", ".join(TYPES)}, tensor<3x5xf64>) -> f64
    %next = tensor.insert %loss into %losses[%i] : tensor<{LANES}xf64>
    scf.yield %next : tensor<{LANES}xf64>
  }}
  return %all : tensor<{LANES}xf64>
}}
"""


def main() -> None:
    mlp = (driver.ROOT / "tests" / "workloads" / "small" / "mlp.mlir").read_text()
    rng = np.random.default_rng(0)
    args = [rng.normal(size=shape) for shape in [(LANES, 3, 11), *WEIGHTS, (LANES, 3, 5)]]
    batched = driver.execute(mlp, "batched", "batched_mlp", args, repeat=200, params={
        "function": "mlp", "sizes": [LANES], "shared": [1, 2, 3, 4, 5, 6]})
    print(f"batched: {batched.min_ms:.3f} ms")
    for recipe in ("cpu", "llvm"):
        loop = driver.execute(mlp + LOOP, recipe, "loop", args, repeat=200)
        np.testing.assert_allclose(batched.results[0], loop.results[0], rtol=1e-9)
        print(f"loop over lanes, {recipe} recipe: {loop.min_ms:.3f} ms, "
              f"{loop.min_ms / batched.min_ms:.1f}x as long")


if __name__ == "__main__":
    main()
