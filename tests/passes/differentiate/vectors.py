# RUN: %python %s
"""The `vector` dialect against finite differences."""

import derivatives

derived = derivatives.check_with_batch(derivatives.read("vectors.mlir"))
assert "scf.for" not in derivatives.body_of(derived, "vjp_moves")
