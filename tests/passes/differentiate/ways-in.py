# RUN: %python %s %S/Inputs/requests.mlir
"""Each way to ask for a derivative, against answers worked out on paper."""

import sys
from pathlib import Path

import numpy as np

import driver

IR = Path(sys.argv[1])


def check(entry, arguments, results, steps=(), written=None):
    recipe = [*steps, "differentiate", "batch", {"include": "llvm"}]
    run = driver.execute(IR, recipe, entry, arguments, flags=["-O", "0"])
    assert len(run.results) == len(results), entry
    for actual, expected in zip(run.results, results):
        np.testing.assert_allclose(actual, expected, 1e-14, err_msg=entry)
    for position, expected in (written or {}).items():
        np.testing.assert_allclose(run.written_args[position], expected, 1e-14, err_msg=entry)
    assert run.leaked_bytes == 0, entry


check("activities", [2, 5, 10], [40, 600, 7, 80, 7, 610, 90, 10])
check("nested", [2, 5, 10], [60, 300, 120], steps=["enzyme"])
for steps in [[], ["batch"]]:
    check("with_batch", [np.array([3., 5, 2])], [[6, 0, 32], [6, 0, 32], [2, 0, 48]], steps)
check("wide", [2, 5, np.array([1., 10])], [40, [60, 600], [8, 80], [12, 120]])
check("same_buffer", [np.array(3.), np.array(1.), 5, 10], [45, 99], written={0: 45, 1: 330})
check("wide_buffer", [np.array(3.), np.array([1., 0]), 5, np.array([10., 2])], [45, [99, 18]],
      written={0: 45, 1: [330, 60]})
check("scratch", [3, 10, 5], [60, 60])
check("strong_zero", [0, 0], [0, 0, np.nan])
check("strong_zero", [2, 3], [1.5, 1.5, 1.5])
check("ignored", [3, 1], [18, 18])


def named(function, **options):
    return {"differentiate": {"function": function, **options}}


check("jvp_pair", [2, 5, 10], [40, 80, 7, 10], [named("pair", mode="forward", wrt=[1])])
check("vjp_pair", [2, 5, 1, 100], [40, 7, 108, 160], [named("pair", mode="reverse", wrt=[1, 0])])
check("jacobian", [2, np.array([1., 0]), 5, np.array([0., 1])], [40, [60, 8], 7, [1, 1]],
      [named("pair", mode="forward", width=2, name="jacobian")])
check("vjp_squaring", [np.array([1., 2]), 2, np.eye(2)], [[1, 16], [[4, 0], [0, 32]]],
      [named("squaring", mode="reverse", width=2)])
check("vjp_logarithm", [0, 0], [-np.inf, 0],
      [named("logarithm", mode="reverse", **{"strong-zero": True})])
# What one run ignores, the next ignores too.
check("jvp_grad_half_ignored", [3, 1], [27, 18, 18, 6],
      [named("half_ignored"), "inline", named("grad_half_ignored", mode="forward")])


def wrapped(mode, arguments, results, **options):
    return [{"enzyme-wrap": {"infn": "pair", "mode": mode, "argTys": arguments.split(),
                             "retTys": results.split(), **options}}]


check("d", [2, 10, 5], [40, 600],
      wrapped("ForwardMode", "enzyme_dup enzyme_const", "enzyme_dup enzyme_const", outfn="d"))
check("d", [2, 5, 10], [600, 80], wrapped(
    "ReverseModeCombined", "enzyme_active enzyme_active", "enzyme_active enzyme_const", outfn="d"))
check("half_ignored", [3, 2], [36], [
    "enzyme-wrap{infn=half_ignored outfn= mode=ReverseModeCombined "
    "argTys=enzyme_active retTys=enzyme_active}"])

# The built-in recipe takes TOSA, and still ignores what is marked.
run = driver.execute("""func.func @f(%x: tensor<1xf32>) -> f32 {
  %first = arith.constant 0 : index
  %tanh = tosa.tanh %x : (tensor<1xf32>) -> tensor<1xf32>
  %y = tensor.extract %tanh[%first] : tensor<1xf32>
  %fixed = enzyme.ignore_derivatives %y : f32 -> f32
  %product = arith.mulf %y, %fixed : f32
  return %product : f32
}""", "gradient", "grad_f", [np.float32([0.5])], params={"function": "f"})
np.testing.assert_allclose(run.results[1], np.tanh(0.5) / np.cosh(0.5) ** 2, 1e-5)
