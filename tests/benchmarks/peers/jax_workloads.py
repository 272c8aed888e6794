"""jax_workloads.py JOB FOLDER: times a workload in JAX, for ../cpu.py.

JOB is a workload's name, for its value and gradient, or `batched`, for the lanes of `mlp`.
The arguments are FOLDER/args.npz. Writes FOLDER/results.npz and prints the times as JSON.
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any, Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

HEAT_RATE = 0.05
HEAT_STEPS = 200
SECONDS = 0.3


def logsumexp(x: Any) -> Any:
    # As in jax.nn, no gradient flows through the shift: it would cancel.
    peak = lax.stop_gradient(jnp.max(x, axis=-1, keepdims=True))
    return jnp.log(jnp.sum(jnp.exp(x - peak), axis=-1)) + peak[..., 0]


def softmax_xent(logits: Any, target: Any) -> Any:
    return jnp.mean(-jnp.sum(target * jax.nn.log_softmax(logits, axis=-1), axis=-1))


def mlp(x: Any, w1: Any, b1: Any, w2: Any, b2: Any, w3: Any, b3: Any, y: Any) -> Any:
    for weight, bias in ((w1, b1), (w2, b2), (w3, b3)):
        x = jnp.tanh(x @ weight + bias)
    return jnp.mean(jnp.square(x - y))


def attention(q: Any, k: Any, v: Any) -> Any:
    scores = (q @ k.transpose(0, 2, 1)) * (1 / math.sqrt(q.shape[2]))
    return jnp.sum(jnp.square(jax.nn.softmax(scores, axis=-1) @ v))


def conv(image: Any, kernel: Any) -> Any:
    out = lax.conv_general_dilated(image, kernel, (1, 1), "VALID",
                                   dimension_numbers=("NHWC", "HWIO", "NHWC"))
    # Pooling by reshape differentiates faster than lax.reduce_window.
    n, h, w, f = out.shape
    pooled = jnp.max(jax.nn.relu(out).reshape(n, h // 2, 2, w // 2, 2, f), axis=(2, 4))
    return jnp.sum(jnp.square(pooled))


def gmm(x: Any, alpha: Any, mean: Any, log_sigma: Any) -> Any:
    distance = jnp.sum(jnp.square((x[:, None, :] - mean) * jnp.exp(-log_sigma)), axis=-1)
    log_norm = jnp.sum(log_sigma, axis=-1) + 0.5 * x.shape[1] * math.log(2 * math.pi)
    return jnp.sum(logsumexp(-0.5 * distance + (alpha - logsumexp(alpha) - log_norm)))


def heat(u0: Any, source: Any) -> Any:
    def step(u: Any, _: None) -> tuple[Any, None]:
        left, mid, right = u[:-2], u[1:-1], u[2:]
        new = mid + ((jnp.square(mid) + 1) * HEAT_RATE * (left + right - mid * 2) + source)
        # Concatenation runs faster than lax.dynamic_update_slice.
        return jnp.concatenate([u[:1], new, u[-1:]]), None

    # Keeping just the state of each step is JAX's faster way here.
    final, _ = lax.scan(jax.checkpoint(step, prevent_cse=False), u0, length=HEAT_STEPS)
    return jnp.sum(jnp.square(final))


WORKLOADS: dict[str, Callable[..., Any]] = {
    "softmax_xent": softmax_xent, "mlp": mlp, "attention": attention, "conv": conv, "gmm": gmm,
    "heat": heat}


def main(job: str, folder: Path) -> None:
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_enable_compilation_cache", False)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    # Starting the backend is no part of the compile time.
    jax.jit(jax.grad(lambda x: jnp.sum(jnp.tanh(x @ x))))(jnp.ones((3, 3)))

    args = [jnp.asarray(array) for array in np.load(folder / "args.npz").values()]
    if job == "batched":
        function = jax.vmap(mlp, in_axes=(0, *[None] * 6, 0))
    else:
        function = jax.value_and_grad(WORKLOADS[job], argnums=tuple(range(len(args))))
    start = time.perf_counter()
    compiled = jax.jit(function).lower(*args).compile()
    compile_seconds = time.perf_counter() - start

    times: list[float] = []
    while len(times) < 10 or sum(times) < SECONDS:
        start = time.perf_counter()
        jax.block_until_ready(compiled(*args))
        times.append(time.perf_counter() - start)
    np.savez(folder / "results.npz", *jax.tree.leaves(compiled(*args)))
    print(json.dumps({"version": jax.__version__, "compile_ms": compile_seconds * 1e3,
                      "run_ms": min(times) * 1e3}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
