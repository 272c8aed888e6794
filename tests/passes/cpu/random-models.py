# REQUIRES: jax
# RUN: %jax_python %s
"""Random models on tensors too large for the cache agree with JAX, in value and gradient.

Only such sizes reach the blocks of rows, the tiled kernel and the shared kernels. Some runs also
get threads, or a limit on the heap. The arguments are the first seed and the number of models.
"""

import random
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pipeline_run
from jax import lax

jax.config.update("jax_enable_x64", True)


def draw_step(rng):
    """A function of two matrices of one shape, and of the weights, that gives another such."""
    cut, shift = rng.randint(1, 15), rng.choice([-3, 1, 2])

    def mix_heads(x, y, w):
        heads = x.reshape(len(x), 4, -1)
        scores = jax.nn.softmax(jnp.einsum("nhd,ngd->nhg", heads, y.reshape(heads.shape)) / 8)
        return jnp.einsum("nhg,ngd->nhd", scores, heads).reshape(x.shape)

    return rng.choice([
        lambda x, y, w: jnp.tanh(x @ w),
        lambda x, y, w: (x * 0.5) @ w.T + y,
        lambda x, y, w: jnp.sin(y @ (x.T @ y) / len(x) / 8),
        lambda x, y, w: x * y + w[cut],
        lambda x, y, w: jax.nn.softmax(x, axis=-1) * 8 - y,
        lambda x, y, w: jax.nn.softmax(x, axis=0) * len(x) / 4,
        lambda x, y, w: (x - x.mean(1, keepdims=True)) * lax.rsqrt(x.var(1, keepdims=True) + 1),
        lambda x, y, w: x - y.mean(0),
        lambda x, y, w: x / (1 + jnp.mean(y * y)),
        lambda x, y, w: jnp.concatenate([x[:, cut:], jnp.cos(y[:, :cut])], 1),
        lambda x, y, w: jnp.concatenate([y[-cut:], x[:-cut]], 0),
        lambda x, y, w: jnp.roll(x, shift, 1) - y[::-1],
        lambda x, y, w: x.at[:, cut].set(y[:, 0]),
        lambda x, y, w: x.at[cut].add(w[0]),
        lambda x, y, w: jnp.where(jnp.arange(len(x))[:, None] % 3 < jnp.arange(x.shape[1]), x, y),
        lambda x, y, w: jnp.sin(jnp.cumsum(x, 1) / 8),
        lambda x, y, w: x.T.reshape(x.shape) + y,
        lambda x, y, w: x[(jnp.arange(len(x)) * 7 + cut) % len(x)],
        lambda x, y, w: lax.fori_loop(0, 3, lambda i, v: jnp.tanh(v @ w + y), x),
        lambda x, y, w: lax.cond(w[0, 0] > 0, lambda: jnp.exp(-x * x), lambda: y),
        mix_heads])


def check(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    rows, width = rng.choice([1024, 1021, 1536, 700]), rng.choice([64, 96, 100])
    steps = [(draw_step(rng), -1 - rng.randrange(2), -1 - rng.randrange(3))
             for _ in range(rng.randint(2, 6))] * rng.choice([1, 1, 2])

    def loss(x, y, w):
        values = [y, y, x]
        for step, first, second in steps:
            values.append(step(values[first], values[second], w))
        return jnp.sum(jnp.sin(values[-1] + values[-2]))

    args = [numbers.normal(size=(rows, width)), numbers.normal(size=(rows, width)),
            numbers.normal(size=(width, width)) / width ** 0.5]
    params = {"function": "loss", "threads": rng.choice([1, 1, 2]),
              "max-peak-bytes": rng.choice([None, 9 * args[0].nbytes])}
    ir = pipeline_run.from_jax(loss, *args, name="loss")
    try:
        library = pipeline_run.compile("gradient", ir, params=params)
    except pipeline_run.Error as error:
        assert "the least peak found" in str(error), (seed, error)
        library = pipeline_run.compile("gradient", ir, params={**params, "max-peak-bytes": None})
    expected = jax.tree.leaves(jax.jit(jax.value_and_grad(loss, (0, 1, 2)))(*args))
    for ours, theirs in zip((library.loss(*args), *library.grad_loss(*args)),
                            (expected[0], *expected), strict=True):
        assert np.linalg.norm(ours - theirs) <= 1e-8 * np.linalg.norm(theirs) + 1e-9, seed


first, count = map(int, sys.argv[1:] or [0, 8])
for seed in range(first, first + count):
    check(seed)
