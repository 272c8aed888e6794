# RUN: %python %s linalg.mlir tensors.mlir buffers.mlir control.mlir
"""The cases in Inputs, in both modes, against finite differences."""

import sys

import derivatives

for name in sys.argv[1:]:
    derivatives.check(derivatives.read(name))
