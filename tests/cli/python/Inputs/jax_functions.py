"""JAX functions of many kinds, each with the shapes of its arguments. All return a scalar."""

import jax
import jax.numpy as jnp
import jax.scipy.special as special
import numpy as np
from jax import lax

FUNCTIONS = {}


def case(*shapes):
    """A shape stands for random floats, and ("int", bound, shape) for random integers."""
    def register(function):
        FUNCTIONS[function.__name__] = function, shapes
        return function
    return register


def weigh(x):
    """A sum in which no two elements can change places unnoticed."""
    return jnp.sum(x.ravel() * np.cos(np.arange(1, x.size + 1)))


# Models


@case((3, 4), (4, 5), (5,), (5, 2))
def mlp(x, w1, b1, w2):
    return jnp.mean((jnp.tanh(x @ w1 + b1) @ w2) ** 2)


@case((3, 5), ("int", 5, (3,)))
def cross_entropy(logits, labels):
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[:, None], axis=1).mean()


@case((2, 3, 4), (2, 3, 4), (2, 3, 4))
def causal_attention(q, k, v):
    scores = jnp.where(jnp.tril(jnp.ones((3, 3), bool)), jnp.einsum("hqd,hkd->hqk", q, k), -jnp.inf)
    return weigh(jax.nn.softmax(scores / 2) @ v)


@case((3, 6), (6,))
def layer_norm(x, gain):
    centred = x - x.mean(-1, keepdims=True)
    return weigh(jax.nn.gelu(centred * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5) * gain))


@case((6, 3), ("int", 6, (2, 4)))
def embedding(table, tokens):
    return weigh(table[tokens] ** 2)


@case((1, 5, 5, 2), (3, 3, 2, 2))
def strided_convolution(image, kernel):
    return weigh(lax.conv_general_dilated(image, kernel, (2, 2), "SAME",
                                          dimension_numbers=("NHWC", "HWIO", "NHWC")))


@case((1, 4, 6), (4, 2, 2))
def grouped_convolution(signal, kernel):
    return weigh(lax.conv_general_dilated(signal, kernel, (1,), [(1, 0)], rhs_dilation=(2,),
                                          feature_group_count=2))


@case((1, 4, 4, 2))
def pooling(x):
    largest = lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    sums = lax.reduce_window(x, 0.0, lax.add, (1, 3, 3, 1), (1, 1, 1, 1), "SAME")
    return weigh(largest) + weigh(sums)


@case((4, 3), (3, 3))
def recurrent(xs, w):
    last, states = lax.scan(lambda h, x: (jnp.tanh(h @ w + x), h), xs[0], xs)
    return weigh(last) + weigh(states)


@case((5,))
def dropout(x):
    return weigh(jnp.where(jax.random.bernoulli(jax.random.key(7), 0.5, x.shape), x * x, 0))


# Arithmetic


@case((5,))
def trigonometry(x):
    return weigh(jnp.sin(x) * jnp.cos(x) + jnp.tan(x / 4) + jnp.arctan2(x, 1 + x * x)
                 + jnp.arcsin(x / 5) + jnp.arctan(x))


@case((5,))
def hyperbolic(x):
    return weigh(jnp.sinh(x) + jnp.cosh(x) + jnp.arcsinh(x) + jnp.arctanh(x / 5) + special.erf(x))


@case((5,), (5,))
def powers(x, y):
    return weigh((1 + x * x) ** y + x ** 3 + jnp.sqrt(jnp.abs(y)) + jnp.cbrt(x) + jnp.exp2(y)
                 + jnp.log1p(x * x) + jnp.expm1(y))


@case((6,))
def piecewise(x):
    return weigh(jnp.clip(x, -0.5, 0.7) + jnp.floor(3 * x) * x + jnp.sign(x) * x + x % 0.3
                 + jnp.maximum(x, x[::-1] / 2))


@case((4,))
def saturated_sigmoid(x):
    return weigh(jax.nn.sigmoid(x) + jax.nn.sigmoid(2000 * x))


@case((3,))
def gamma(x):
    return weigh(special.gammaln(1 + x * x))


@case((4,), (4,))
def complex_numbers(x, y):
    z = lax.complex(x, y)
    return weigh(jnp.abs(z * jnp.conj(z + 1)) + jnp.exp(z).imag)


@case((3, 4))
def reductions(x):
    return weigh(x.max(0)) + weigh(x.min(1)) + weigh(x.prod(1)) + special.logsumexp(x)


@case((3, 4))
def running_totals(x):
    return weigh(jnp.cumsum(x, 1) + lax.cumprod(x, 0, reverse=True) + lax.cummax(x, 1)
                 + lax.cumprod(x, 1, reverse=True))


@case((3, 4))
def at_the_maximum(x):
    return weigh(x[jnp.argmax(x[:, 0])] * jnp.argmin(x, 0))


# Moving elements


@case((2, 3, 4))
def reshaping(x):
    return weigh(jnp.flip(x.transpose(2, 0, 1).reshape(8, 3), 0)[1::3] ** 2)


@case((2, 3), (2, 2))
def joining(x, y):
    return weigh(jnp.tile(jnp.concatenate([x, y, x[:, :0]], 1), (2, 1))) + weigh(jnp.roll(x, 1, 1))


@case((2, 3), ())
def padding(x, fill):
    return weigh(lax.pad(x, fill, [(1, 0, 1), (-1, 2, 0)])) + weigh(jnp.pad(x, 1, "edge"))


@case((6,), (2,), ("int", 8, ()))
def dynamic_slices(x, update, start):
    window = lax.dynamic_slice(x, [start], [2])
    return weigh(lax.dynamic_update_slice(x, update * window, [start - 1]))


@case((4, 2), (5, 2), ("int", 6, (5,)))
def scatter_add(x, updates, rows):
    return weigh(x.at[rows].add(updates, mode="drop") ** 2)


@case((3, 5, 2), (3, 4, 2), ("int", 9, (3, 4)))
def scatter_in_batches(x, updates, rows):
    clipped = jax.vmap(lambda x, u, at: x.at[at].add(u, mode="clip"))(x, updates, rows - 2)
    return weigh(clipped ** 2) + weigh(x.at[1:, rows[0].astype(np.uint8)].add(updates[1:]) ** 2)


@case((2,))
def updates_of_scalars(x):
    return x[0].at[()].add(x[1]) * lax.dynamic_slice(x[1], [], [])


@case((3, 3))
def scatter_set(x):
    return weigh(x.at[1].set(x[0] * x[2]).at[:, 2].multiply(x[0, 0]))


@case((3, 3))
def diagonals(x):
    return jnp.trace(x @ x) + weigh(jnp.diag(jnp.diagonal(x) ** 2) + jnp.triu(x))


# Control flow


@case((4,))
def conditional(x):
    return lax.cond(x[0] > 0, lambda v: weigh(v * v), lambda v: jnp.sin(v).sum(), x)


@case((3,), ("int", 4, ()))
def switch(x, which):
    return weigh(lax.switch(which, [jnp.sin, jnp.exp, lambda v: v[::-1]], x))


@case((3,))
def counted_loop(x):
    return weigh(lax.fori_loop(0, 4, lambda i, v: jnp.sin(v) * (i + 1) + x, x))


@case((3,))
def while_loop(x):
    return weigh(lax.while_loop(lambda v: v @ v < 50, lambda v: 1.5 * v + x, x))


@case((3,))
def while_loop_in_lanes(x):
    return weigh(jax.vmap(lambda v: lax.while_loop(lambda u: u < 9, lambda u: 2 * u + 1, v * v))(x))


@case((3, 2, 2))
def nested_scans(x):
    def outer(total, rows):
        inner, sums = lax.scan(lambda a, row: (a * jnp.cos(row) + 1, a.sum()), total, rows)
        return lax.cond(inner[0] > 1, jnp.sqrt, jnp.negative, jnp.abs(inner)), sums

    total, sums = lax.scan(outer, x[0, 0], x, reverse=True)
    return weigh(total) + weigh(sums)


@case((3,), (3,))
def swapped_carry(x, y):
    (a, b), _ = lax.scan(lambda c, _: ((c[1], c[0] * c[1]), None), (x, y), length=3)
    return weigh(jax.checkpoint(jnp.sin)(a) + 2 * b)


# Derivatives that are not those of the value


@case((4,))
def stop_gradient(x):
    return weigh(x * lax.stop_gradient(jnp.sin(x)) + lax.stop_gradient(jnp.round(x) - x))


@case((5,))
def activations(x):
    at_zero = x - lax.stop_gradient(x)
    return weigh(jax.nn.relu(x) + jax.nn.relu(at_zero) + jax.nn.softplus(x) + jax.nn.elu(x))


@jax.custom_jvp
def _round_through(x, y):
    return jnp.round(x * y), x


@_round_through.defjvp
def _(primals, tangents):
    return _round_through(*primals), (3 * tangents[0] + primals[0] * tangents[1], -tangents[0])


@case((4,), (4,))
def custom_jvp(x, y):
    def step(total, pair):
        rounded, same = _round_through(*pair)
        return total * same + rounded, None

    return lax.scan(step, 1.0, (x, y))[0]


@jax.custom_vjp
def _project(w, x):
    return w @ x


_project.defvjp(lambda w, x: (w @ x, (w, x)),
                lambda saved, g: (jnp.outer(g, jnp.sign(saved[1])), -2 * g @ saved[0]))


@case((2, 3), (3,))
def custom_vjp(w, x):
    return weigh(jnp.sin(_project(w, x)))


@case((4,), (4, 2))
def gradient_penalty(x, w):
    return weigh(jax.grad(lambda v: jax.nn.softplus(v[np.array([0, 0, 3, 1])] @ w).sum())(x) ** 2)
