# REQUIRES: jax
# RUN: %jax_python %s
"""against-jax.py [NAME...]: `gradient` and `batched` compute what JAX does."""

import sys

import jax
import numpy as np
import pipeline_run

from jax_functions import FUNCTIONS

LANES = 3
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_disable_most_optimizations", True)


def draw(shape, generator):
    if shape[:1] == ("int",):
        return generator.integers(shape[1], size=(LANES, *shape[2]), dtype=np.int32)
    return generator.normal(size=(LANES, *shape)).clip(-2.5, 2.5)


def assert_close(found, expected):
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11, strict=True)


def compare(name, function, shapes):
    generator = np.random.default_rng(list(name.encode()))
    lanes = [draw(shape, generator) for shape in shapes]
    floats = [i for i, array in enumerate(lanes) if array.dtype.kind == "f"]
    # JAX has no reverse mode for a while loop.
    gradient = (jax.jacfwd if name.startswith("while") else jax.grad)(function, floats)
    values, gradients = jax.jit(jax.vmap(lambda *args: (function(*args), gradient(*args))))(*lanes)

    ir = pipeline_run.from_jax(function, *(array[0] for array in lanes))
    # One compilation serves both. LLVM's optimizer is most of its time, and not under test.
    model = pipeline_run.compile(
        [{"batch": {"function": name, "sizes": [LANES]}},
         {"include": "gradient", "with": {"function": name}}], ir, flags=["-O0"])
    assert_close(model[f"batched_{name}"](*lanes), values)
    for lane in range(LANES):
        found = model[f"grad_{name}"](*(array[lane, ...] for array in lanes))
        for own, expected in zip(found, [values, *gradients], strict=True):
            assert_close(own, np.asarray(expected)[lane, ...])


failures = []
for name in sys.argv[1:] or FUNCTIONS:
    try:
        compare(name, *FUNCTIONS[name])
    except (AssertionError, pipeline_run.Error) as error:
        print(f"{name}: {error}", file=sys.stderr)
        failures.append(name)
assert not failures, failures
