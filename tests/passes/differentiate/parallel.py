# RUN: %python %s
"""Derivatives of parallel loops are right, and stay parallel unless they would race."""

import re

import derivatives

IR = derivatives.read("parallel.mlir")
derived = derivatives.check(IR)
derivatives.check(IR, second_order=True)
derivatives.check(IR, batch="after")

for case in derivatives.cases_of(IR):
    def count(prefix):
        body = derivatives.body_of(derived, prefix + case.name)
        return len(re.findall(r"scf\.(forall|parallel) ", body))
    assert count("jvp_") == 1, case.name
    assert count("vjp_") == (0 if case.name.startswith("racy") else 2), case.name

assert derivatives.body_of(derived, "vjp_tiles").count("mapping = [#gpu.block<x>]") == 2
# All rows read the vector, but each has its part of the matrix to itself.
atomics = re.findall(r"atomic_rmw addf.*memref<(\w+)>", derived)
assert atomics == ["4xf64"], atomics
