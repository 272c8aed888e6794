# RUN: %python %s
"""The inline math functions keep their documented accuracy and libm's special values."""

import numpy as np

import driver

# The largest error of each, in units in the last place.
FUNCTIONS = {"exp": 1.5, "expm1": 3, "log": 1.5, "log1p": 3, "tanh": 5}


def sample(dtype):
    """Special values, the edges of overflow and underflow, and every magnitude."""
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    edges = np.log([info.max, info.smallest_normal, info.smallest_subnormal])
    any_bits = rng.integers(0, 256, 8000 * info.bits // 8, np.uint8).view(dtype)
    magnitudes = np.concatenate([
        [0, 1, np.inf, np.nan, info.max, info.smallest_subnormal], any_bits,
        *(rng.uniform(edge - 1, edge + 1, 500) for edge in edges),
        *(rng.uniform(0, top, 3000) for top in (0.01, 1, 2, 20, edges[0]))]).astype(dtype)
    return np.concatenate([magnitudes, -magnitudes])


def module(element):
    tensor = f"tensor<?x{element}>"
    types = ", ".join([tensor] * len(FUNCTIONS))
    return "\n".join([f"func.func @main(%x: {tensor}) -> ({types}) {{",
                      *(f"%{f} = math.{f} %x : {tensor}" for f in FUNCTIONS),
                      f"return {', '.join(f'%{f}' for f in FUNCTIONS)} : {types} }}"])


np.seterr(all="ignore")
WITHOUT_FMA = ["convert-elementwise-to-linalg", "cpu-expand-math", {"include": "llvm"}]
for dtype, element in (np.float32, "f32"), (np.float64, "f64"):
    x = sample(dtype)
    for recipe in "cpu", WITHOUT_FMA:
        run = driver.execute(module(element), recipe, args=[x])
        for name, actual in zip(FUNCTIONS, run.results, strict=True):
            exact = getattr(np, name)(x.astype(np.longdouble))
            rounded = exact.astype(dtype)
            finite = np.isfinite(rounded)
            np.testing.assert_array_equal(actual[~finite], rounded[~finite], name)
            assert (np.signbit(actual) == np.signbit(rounded))[finite].all(), name
            ulps = (abs(actual - exact) / np.spacing(abs(rounded)))[finite]
            print(element, name, f"{ulps.max():.2f}")
            assert ulps.max() <= FUNCTIONS[name], (name, x[finite][ulps.argmax()])
        tanh, mirrored = np.split(run.results[-1], 2)
        np.testing.assert_array_equal(tanh, -mirrored)
        assert np.nanmax(abs(tanh)) == 1
