"""Models as their authors would write them in JAX.

Nothing here is arranged for either compiler. Ours gets the IR that JAX's own converter makes of
them, and JAX compiles the same functions.
"""

import math
from dataclasses import dataclass
from typing import Any, Callable, Optional, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

rng = np.random.default_rng(0)


def normal(*shape: int, scale: float = 1, dtype: Any = np.float32) -> Any:
    return jnp.asarray(rng.normal(0, scale, shape), dtype)


def weights(*shape: int, dtype: Any = np.float32) -> Any:
    return normal(*shape, scale=1 / math.sqrt(math.prod(shape[:-1])), dtype=dtype)


def layer_norm(x: Any, gain: Any, bias: Any) -> Any:
    centered = x - jnp.mean(x, axis=-1, keepdims=True)
    variance = jnp.mean(jnp.square(centered), axis=-1, keepdims=True)
    return centered * lax.rsqrt(variance + 1e-5) * gain + bias


def cross_entropy(logits: Any, labels: Any) -> Any:
    chosen = jax.nn.one_hot(labels, logits.shape[-1], dtype=logits.dtype)
    return -jnp.mean(jnp.sum(chosen * jax.nn.log_softmax(logits), axis=-1))


def transformer(x: Any, gain1: Any, bias1: Any, wq: Any, wk: Any, wv: Any, wo: Any,
                gain2: Any, bias2: Any, w1: Any, b1: Any, w2: Any, b2: Any) -> Any:
    batch, length, width = x.shape
    normed = layer_norm(x, gain1, bias1)
    q, k, v = ((normed @ w).reshape(batch, length, 4, width // 4) for w in (wq, wk, wv))
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / math.sqrt(width // 4)
    causal = jnp.where(jnp.tril(jnp.ones((length, length), bool)), scores, -1e9)
    mixed = jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(causal), v)
    x = x + mixed.reshape(x.shape) @ wo
    x = x + jax.nn.gelu(layer_norm(x, gain2, bias2) @ w1 + b1) @ w2 + b2
    return jnp.mean(jnp.square(x))


def bf16_matmul(a: Any, b: Any) -> Any:
    return jnp.mean(jnp.square(jnp.dot(a, b, preferred_element_type=jnp.float32)))


def cumsum(x: Any, w: Any) -> Any:
    return jnp.sum(jnp.cumsum(x, axis=1) * w)


def cumprod(x: Any, w: Any) -> Any:
    return jnp.sum(jnp.cumprod(1 + x, axis=1) * w)


def gelu(x: Any, w: Any, b: Any) -> Any:
    h = x @ w + b
    return jnp.mean(h * (1 + lax.erf(h / math.sqrt(2))) / 2)


def embedding(table: Any, w: Any, tokens: Any, labels: Any) -> Any:
    return cross_entropy(jnp.mean(table[tokens], axis=1) @ w, labels)


def lstm(xs: Any, wx: Any, wh: Any, b: Any) -> Any:
    def step(state: Any, x: Any) -> Any:
        h, c = state
        i, f, g, o = jnp.split(x @ wx + h @ wh + b, 4, axis=-1)
        c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
        return (jax.nn.sigmoid(o) * jnp.tanh(c), c), None

    zero = jnp.zeros((xs.shape[1], wh.shape[0]), xs.dtype)
    (h, _), _ = lax.scan(step, (zero, zero), xs)
    return jnp.sum(jnp.square(h))


def cholesky(a: Any) -> Any:
    size = a.shape[0]
    rows = jnp.arange(size, dtype=jnp.int32)

    def column(j: Any, factor: Any) -> Any:
        row = lax.dynamic_index_in_dim(factor, j, 0, keepdims=False)
        rest = lax.dynamic_index_in_dim(a, j, 1, keepdims=False) - factor @ row
        pivot = jnp.sqrt(lax.dynamic_index_in_dim(rest, j, keepdims=False))
        return lax.dynamic_update_index_in_dim(factor, jnp.where(rows >= j, rest / pivot, 0), j, 1)

    return jnp.sum(jnp.square(lax.fori_loop(0, size, column, jnp.zeros_like(a)) - 0.1))


def convnet(image: Any, k1: Any, k2: Any, w: Any, labels: Any) -> Any:
    for kernel in k1, k2:
        image = jax.nn.relu(lax.conv_general_dilated(
            image, kernel, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")))
    return cross_entropy(jnp.mean(image, axis=(1, 2)) @ w, labels)


def fourier(points: Any, frequencies: Any, w: Any, target: Any) -> Any:
    phases = points @ frequencies
    features = jnp.concatenate([jnp.sin(phases), jnp.cos(phases)], axis=-1)
    return jnp.mean(jnp.abs(jax.nn.softplus(features @ w) - target) ** 1.5)


def dynamic(x: Any, w1: Any, b1: Any, gain: Any, bias: Any, w2: Any, labels: Any) -> Any:
    return cross_entropy(layer_norm(jax.nn.relu(x @ w1 + b1), gain, bias) @ w2, labels)


def layers(x: Any, *parameters: Any) -> Any:
    for w, b in zip(parameters[::2], parameters[1::2]):
        x = x + jnp.tanh(layer_norm(x, 1, 0) @ w + b)
    return jnp.mean(jnp.square(x))


def positive_definite(size: int) -> Any:
    root = weights(size, size)
    return root @ root.T + jnp.eye(size, dtype=np.float32)


def integers(limit: int, *shape: int) -> Any:
    return jnp.asarray(rng.integers(0, limit, shape), np.int32)


@dataclass
class Model:
    loss: Callable[..., Any]
    arguments: Callable[[], Sequence[Any]]
    # A size of the first axis that only JAX is told. Our IR has `?` in its place.
    hidden_size: Optional[int] = None


MODELS = {
    "transformer": Model(transformer, lambda: [
        normal(4, 128, 256), normal(256), normal(256), *(weights(256, 256) for _ in range(4)),
        normal(256), normal(256), weights(256, 1024), normal(1024), weights(1024, 256),
        normal(256)]),
    "bf16_matmul": Model(bf16_matmul, lambda: [
        normal(512, 512, dtype=jnp.bfloat16), weights(512, 512, dtype=jnp.bfloat16)]),
    "cumsum": Model(cumsum, lambda: [normal(64, 1024), normal(64, 1024)]),
    "cumprod": Model(cumprod, lambda: [normal(64, 512, scale=0.02), normal(64, 512)]),
    "gelu": Model(gelu, lambda: [normal(1024, 64), weights(64, 1024), normal(1024)]),
    "embedding": Model(embedding, lambda: [
        normal(8192, 128), weights(128, 1000), integers(8192, 256, 32), integers(1000, 256)]),
    "lstm": Model(lstm, lambda: [
        normal(50, 32, 128), weights(128, 1024), weights(256, 1024), normal(1024)]),
    "cholesky": Model(cholesky, lambda: [positive_definite(256)]),
    "convnet": Model(convnet, lambda: [
        normal(8, 32, 32, 16), weights(3, 3, 16, 32), weights(3, 3, 32, 64), weights(64, 10),
        integers(10, 8)]),
    "fourier": Model(fourier, lambda: [
        normal(4096, 3), normal(3, 128, scale=10), weights(256, 16), normal(4096, 16)]),
    "dynamic": Model(dynamic, lambda: [
        normal(2003, 128), weights(128, 512), normal(512), normal(512), normal(512),
        weights(512, 100), integers(100, 2003)], hidden_size=2003),
    "layers": Model(layers, lambda: [
        normal(32, 64), *(p for _ in range(48) for p in (weights(64, 64), normal(64)))]),
}
