# RUN: %python %s
"""The inline math functions keep their documented accuracy and libm's special values."""

import ctypes
import ctypes.util

import numpy as np

import driver

# The largest error of each, in units in the last place.
BOUNDS = {"exp": 1.5, "exp2": 1.5, "log": 1.5, "log2": 1, "log10": 1, "cbrt": 1.5, "powf": 1.5,
          "expm1": 3, "log1p": 3, "sin": 3, "cos": 3, "asin": 3, "acos": 3, "atan": 3, "atan2": 3,
          "erf": 3, "cosh": 3, "sinh": 5, "tanh": 5, "asinh": 5, "acosh": 5, "atanh": 5,
          "tan": 5, "erfc": 10}
BINARY = ["powf", "atan2"]


class LongDouble(ctypes.c_longdouble):
    """Unlike its base, ctypes does not round it to a Python float."""


def compute_exactly(name, x, y):
    """The result in long double."""
    if name in ("erf", "erfc"):
        function = getattr(ctypes.CDLL(ctypes.util.find_library("m")), name + "l")
        function.argtypes, function.restype = [ctypes.c_longdouble], LongDouble
        return np.frombuffer(b"".join(bytes(function(one)) for one in x.tolist()), np.longdouble)
    function = getattr(np, "power" if name == "powf" else
                       "arc" + name[1:] if name.startswith("a") else name)
    return function(*(a.astype(np.longdouble) for a in ([x, y] if name in BINARY else [x])))


def sample(dtype):
    """Special values, the edges of overflow and underflow, zeros of sin and cos, and every
    magnitude. The second operand takes powers to every magnitude too."""
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    special = np.array([0, 0.5, 1, 2, 3, np.inf, np.nan, info.max, info.smallest_subnormal])
    edges = np.log([info.max, info.smallest_normal, info.smallest_subnormal])
    any_bits = rng.integers(0, 256, 4000 * info.bits // 8, np.uint8).view(dtype)
    x = np.concatenate([
        any_bits, *(rng.uniform(edge - 1, edge + 1, 500) for edge in edges),
        *(rng.uniform(0, top, 1500) for top in (0.01, 1, 2, 5, 30, edges[0])),
        np.pi / 2 * np.arange(1000), np.pi / 2 * rng.integers(0, 2 ** 20, 1000),
        1 + rng.normal(0, 1e-3, 500)]).astype(dtype)
    y = rng.uniform(edges[2] - 1, edges[0] + 1, x.size) / np.log(abs(x))
    y[::3] = np.round(y[::3])
    y[1::3] = rng.normal(0, 2, y[1::3].size)
    pairs = np.meshgrid(special, [*special, *-special])
    x, y = (np.concatenate([a, b.ravel()]).astype(dtype) for a, b in zip([x, y], pairs))
    return np.concatenate([x, -x]), np.concatenate([y, y])


def module(element, names):
    tensor = f"tensor<?x{element}>"
    types = ", ".join([tensor] * len(names))
    return "\n".join([f"func.func @main(%x: {tensor}, %y: {tensor}) -> ({types}) {{",
                      *(f"%{f} = math.{f} %x{', %y' * (f in BINARY)} : {tensor}" for f in names),
                      f"return {', '.join(f'%{f}' for f in names)} : {types} }}"])


def measure(actual, exact, rounded, unit):
    """The largest error in units, and where. What is not finite must match."""
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~finite], rounded[~finite])
    assert (np.signbit(actual) == np.signbit(rounded))[finite].all()
    errors = np.where(finite, abs(actual - exact) / unit, 0)
    return errors.max(), errors.argmax()


np.seterr(all="ignore")
WITHOUT_FMA = ["convert-elementwise-to-linalg", "cpu-expand-math", {"include": "llvm"}]
for dtype, element in (np.float32, "f32"), (np.float64, "f64"):
    x, y = sample(dtype)
    runs = [driver.execute(module(element, BOUNDS), recipe, args=[x, y])
            for recipe in ("cpu", WITHOUT_FMA)]
    for position, (name, bound) in enumerate(BOUNDS.items()):
        exact = compute_exactly(name, x, y)
        rounded = exact.astype(dtype)
        unit = np.spacing(np.minimum(abs(rounded), np.finfo(dtype).max / dtype(1.5)))
        for run in runs:
            print(element, name, end=" ")
            ulps, at = measure(run.results[position], exact, rounded, unit)
            print(f"{ulps:.2f}")
            assert ulps <= bound, (x[at], y[at])
    for run in runs:
        tanh, mirrored = np.split(run.results[list(BOUNDS).index("tanh")], 2)
        np.testing.assert_array_equal(tanh, -mirrored)
        assert np.nanmax(abs(tanh)) == 1

    # A whole power that the type can hold is exact, and so is its logarithm.
    base, exponent, power = np.array([(b, e, b ** e) for b in range(40) for e in range(25)
                                      if b ** e <= 2 ** 24], dtype).T.copy()
    text = module(element, ["powf", "log2", "log10"])
    np.testing.assert_array_equal(driver.execute(text, "cpu", args=[base, exponent]).results[0],
                                  power)
    for root, logarithm in zip([2, 10], driver.execute(text, "cpu", args=[power] * 2).results[1:]):
        np.testing.assert_array_equal(logarithm[base == root], exponent[base == root])

# Every f16 and bf16 goes through f32, and is rounded once. Their arithmetic keeps its bits.
every = np.arange(2 ** 16, dtype=np.uint32)
for element, x in (("f16", every.astype(np.uint16).view(np.float16)),
                   ("bf16", (every << 16).view(np.float32))):
    names = ["exp", "erf", "sin"]
    y = np.random.default_rng(0).permutation(x)
    text = module(element, [*names, "mulf", "addf"])
    for op in "mulf", "addf":
        text = text.replace(f"math.{op} %x", f"arith.{op} %x, %y")
    ours = driver.execute(text, "cpu", args=[x, y]).results
    wide_x, wide_y = x.astype(np.float64), y.astype(np.float64)
    bits, least = (11, -24) if element == "f16" else (8, -133)
    largest = abs(wide_x[np.isfinite(x)]).max()
    for actual, exact, bound in zip(
            ours, [*(compute_exactly(name, wide_x, wide_y) for name in names),
                   wide_x * wide_y, wide_x + wide_y], [0.501] * 3 + [0] * 2, strict=True):
        unit = np.ldexp(np.longdouble(1), np.maximum(np.frexp(exact)[1] - bits, least))
        rounded = np.round(exact / unit) * unit
        rounded[abs(rounded) > largest] *= np.inf
        assert measure(actual, exact if bound else rounded, rounded, unit)[0] <= bound, element
