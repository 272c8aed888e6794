# RUN: %python %s
"""`max-peak-bytes` holds for what `exec` measures, and changes no value."""

import re

import numpy as np

import deep_models
import driver

ROWS, WIDTH = 64, 4
STATE = 4 * ROWS * WIDTH
GRADIENT = {"differentiate": {"function": "loss"}}


def run(ir, recipe, **params):
    weights = len(set(re.findall(r"%w\d+", ir)))
    if recipe == "gradient":
        params["function"] = "loss"
    execution = driver.execute(
        ir, recipe, "grad_loss", deep_models.arguments(weights, ROWS, WIDTH), flags=["-O", "0"],
        params={key.replace("_", "-"): value for key, value in params.items()})
    assert execution.leaked_bytes == 0
    return execution


def check(limited, limit, free):
    assert limited.peak_bytes <= limit < free.peak_bytes, (limited.peak_bytes, limit)
    for result, expected in zip(limited.results, free.results, strict=True):
        np.testing.assert_allclose(result, expected, 1e-3, 1e-4 * np.abs(expected).max())


def refusal(ir, recipe, **params):
    try:
        driver.transform(ir, recipe, params=params)
    except driver.Failure as failure:
        assert failure.status == 1, failure
        return failure.stderr
    raise AssertionError("the limit can't be met")


# Steps that follow the pass don't undo it.
DEEP = deep_models.unrolled(12, ROWS, WIDTH)
free = run(DEEP, [GRADIENT, {"include": "llvm"}])
LIMITED = [GRADIENT, {"lower-to": "linalg"}, {"rematerialize": {"max-peak-bytes": "8 KiB"}}]
for rest in ["cse", "canonicalize", "cse", {"include": "llvm"}], [{"include": "cpu"}]:
    check(run(DEEP, LIMITED + rest), 8192, free)
check(run(DEEP, "gradient", max_peak_bytes=8192, strategy="arena"), 8192, free)

# A limit that holds already costs nothing, and a looser one costs less.
products = [driver.transform(DEEP, [GRADIENT, {"limit-peak-heap": {"max-peak-bytes": limit}}])
            .count("linalg.matmul") for limit in ("1000 KB", "12 KiB", "8 KiB")]
assert 24 == products[0] < products[1] < products[2] < 48, products

CALLS = deep_models.called(12, ROWS, WIDTH)
check(run(CALLS, "gradient", max_peak_bytes=9 * STATE), 9 * STATE, free)

# On large tensors, `cpu` takes a long chain in smaller blocks of rows.
TALL = deep_models.unrolled(40, 4096, 16)
free, limited = (
    driver.execute(TALL, "gradient", "grad_loss", deep_models.arguments(40, 4096, 16),
                   flags=["-O", "0"], params={"function": "loss", "max-peak-bytes": limit})
    for limit in (None, 2**20))
check(limited, 2**20, free)

# A loop gets one level of checkpoints, and then more.
LOOP = deep_models.recurrent(200, ROWS, WIDTH)
free = run(LOOP, "gradient")
for states in 100, 32:
    limited = run(LOOP, "gradient", max_peak_bytes=states * STATE)
    check(limited, states * STATE, free)
    assert limited.peak_bytes > 0.4 * states * STATE, limited.peak_bytes
check(run(LOOP, "gradient", checkpoint="sqrt"), 60 * STATE, free)

# The least peak that the error gives is what the program then uses.
message = refusal(DEEP, "gradient", **{"function": "loss", "max-peak-bytes": 3 * STATE})
least = int(re.search(r"of 'grad_loss' .* the least peak found is (\d+) bytes", message).group(1))
assert re.search(r"input.mlir:\d+:\d+: note: \d+ bytes that were allocated here", message), message
assert run(DEEP, "gradient", max_peak_bytes=least).peak_bytes == least

SQUARE = """func.func @f(%x: tensor<Nxf32>) -> tensor<Nxf32> {
  %y = arith.mulf %x, %x : tensor<Nxf32>
  return %y : tensor<Nxf32>
}"""
LIMIT = {"max-peak-bytes": "1 KiB"}
assert "the size of this buffer is dynamic" in refusal(SQUARE.replace("N", "?"), "cpu", **LIMIT)
assert "is 2048 bytes" in refusal(SQUARE.replace("N", "64"), "batched", function="f", sizes=[8],
                                  **LIMIT)
assert "is 2048 bytes" in refusal(SQUARE.replace("N", "512"),
                                  ["func.func(rematerialize{max-peak-bytes=1024})"])
for text in "-1", "1 TiB", "lots", "1e30":
    assert f"not '{text}'" in refusal(SQUARE.replace("N", "1"), "cpu", **{"max-peak-bytes": text})
