# RUN: env PYTHONPATH=%S/Inputs:$PYTHONPATH %python %s
"""The cases of Inputs/control.mlir, in both modes, against finite differences."""

import derivatives

derivatives.check(derivatives.read("control.mlir"))
