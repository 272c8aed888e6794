# RUN: %python %s
"""A function's own rule, given for either mode, serves both; and results beside a loss."""

import numpy as np

import derivatives
import driver

IR = derivatives.read("custom.mlir")
derived = derivatives.check_with_batch(IR)
derivatives.check(IR, checkpoint="2")
derivatives.check(IR, second_order=True)
loop = derivatives.body_of(derived, "vjp_in_a_loop")
assert "@both_reverse" in loop and "@first_reverse" in loop, loop

# A function with no body is differentiated by name, also after other steps.
for recipe in [{"include": "cpu"}], [{"lower-to": "linalg"}, {"include": "llvm"}]:
    steps = [*recipe[:-1], {"differentiate": {"function": "cbrt"}}, recipe[-1]]
    np.testing.assert_allclose(driver.execute(IR, steps, "grad_cbrt", [8]).results, [2, 1 / 12])

LINEAR = """
func.func private @twice(f64) -> f64 attributes {pipeline_run.jvp = @push}
func.func private @push(%x: f64, %dx: f64) -> (f64, f64) {
  %y = call @twice(%x) : (f64) -> f64
  %dy = call @twice(%dx) : (f64) -> f64
  return %y, %dy : f64, f64
}"""
try:
    driver.transform(LINEAR, [{"differentiate": {"function": "twice"}}])
    raise AssertionError("the rule has no transpose")
except driver.Failure as failure:
    assert "applies the function itself to a derivative; give both" in failure.stderr, failure

T = "tensor<3xf64>"
WITH_EXTRAS = f"""func.func @f(%x: {T}) -> (f64, {T}, index, f64) {{
  %c1 = arith.constant 1 : index
  %waves = math.sin %x : {T}
  %first = tensor.extract %waves[%c1] : {T}
  %second = math.exp %first : f64
  return %first, %waves, %c1, %second : f64, {T}, index, f64
}}"""
xs = np.array([[0.3, 0.5, 0.7], [1.1, 1.3, 1.7]])
for loss, value in (0, np.sin), (3, lambda x: np.exp(np.sin(x))):
    slopes = (value(xs + 1e-6) - value(xs - 1e-6)) / 2e-6 * [0, 1, 0]
    alone = driver.execute(WITH_EXTRAS, "gradient", "grad_f", [xs[0]],
                           params={"function": "f", **({"loss": loss} if loss else {})}).results
    lanes = driver.execute(WITH_EXTRAS, [{"differentiate": {"function": "f", "loss": loss}},
                                         {"batch": {"function": "grad_f", "sizes": [2]}},
                                         {"include": "llvm"}], "batched_grad_f", [xs]).results
    expected = [np.sin(xs[:, 1]), np.sin(xs), [1, 1], np.exp(np.sin(xs[:, 1])), slopes]
    for one, both, wanted in zip(alone, lanes, expected, strict=True):
        np.testing.assert_allclose(one, wanted[0], 1e-7)
        np.testing.assert_allclose(both, wanted, 1e-7)
