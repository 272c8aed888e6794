# RUN: %python %s
"""Forward over reverse and reverse over reverse, through every kind of tape."""

import derivatives

for name in ["linalg.mlir", "tensors.mlir", "buffers.mlir", "control.mlir"]:
    derivatives.check(derivatives.read(name), second_order=True)
