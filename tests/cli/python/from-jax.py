# REQUIRES: jax
# RUN: %jax_python %s
# RUN: %jax_python %root/recipes/examples/train.py | FileCheck %s
# CHECK: step   0: loss 1.
# CHECK: accuracy {{9[0-9]|100}}%
"""What `from_jax` makes of types and trees, and what it refuses."""

import jax
import jax.numpy as jnp
import numpy as np
import pipeline_run
from jax import lax
from pipeline_run import from_jax

jax.config.update("jax_disable_most_optimizations", True)
x = np.array([0.5, -1.5, 2.0], np.float32)


def refusal(action):
    try:
        action()
    except pipeline_run.Error as error:
        return str(error)
    raise AssertionError("it was not refused")


def tree(parameters, unused, scale):
    return {"b": parameters["w"] * scale, "a": (parameters["n"] // 2, parameters["w"] > 0)}


def unsigned(u, key):
    return u // 3, u.argmax(), u.astype(jnp.float32), u >> 1, jax.random.bits(key, (2,))


def narrow(h, b):
    return h * h, (b @ b).astype(jnp.float32), b


def corners(v, pixels):
    huge = jnp.append(v * 1e10, jnp.nan)
    return (huge.astype(jnp.int32), (100 * v).astype(jnp.uint8), v[:0].prod(),
            jnp.dot(pixels, pixels, preferred_element_type=jnp.int32))


# The texts of several conversions can be joined.
cases = {
    tree: ({"w": x, "n": np.array([-3, 7], np.int32)}, x, 2.0),
    unsigned: (np.array([7, 4_000_000_000], np.uint32), jax.random.PRNGKey(3)),
    corners: (x, np.array([3, 255], np.uint8)),
    narrow: (x.astype(np.float16), jnp.asarray(x, jnp.bfloat16)),
}
model = pipeline_run.compile("llvm", "".join(from_jax(f, *args) for f, args in cases.items()),
                             flags=["-O0"])
for function, arguments in cases.items():
    found = model[function.__name__](*jax.tree.leaves(arguments))
    for own, expected in zip(found, jax.tree.leaves(jax.jit(function)(*arguments)), strict=True):
        np.testing.assert_array_equal(own, expected, strict=True)

text = from_jax(lambda v: lax.cond(v[0] > 0, lambda: lax.scan(lambda c, r: (c + r, c), 0.0, v)[0],
                                   lambda: lax.while_loop(lambda c: c < 9, jnp.exp, v[0])),
                jax.ShapeDtypeStruct((3,), np.float32))
assert all(op in text for op in ("func.func @main(", "scf.if", "scf.for", "scf.while")), text


@jax.custom_vjp
def clip_gradient(v):
    return v


clip_gradient.defvjp(lambda v: (v, None), lambda _, g: (jnp.clip(g, -1, 1),))

for name, function in {
        "sort": jnp.sort,
        "top_k": lambda v: lax.top_k(v, 2),
        "fft": jnp.fft.fft,
        "cholesky": lambda v: jnp.linalg.cholesky(jnp.diag(v)),
        "eigh": lambda v: jnp.linalg.eigh(jnp.diag(v)),
        "custom_linear_solve": lambda v: jnp.linalg.solve(jnp.diag(v), v),
        "debug_print": lambda v: jax.debug.print("{}", v),
        "pure_callback": lambda v: jax.pure_callback(np.sin, v, v),
        "clip_gradient": clip_gradient}.items():
    message = refusal(lambda: from_jax(lambda v: lax.map(lambda r: function(r), v[None]), x))
    assert f"'{name}'" in message and "from-jax.py:" in message, message
# What no result needs is no obstacle.
assert "math.sin" in from_jax(lambda v: (jnp.sort(v), jnp.sin(v))[1], x)

# A custom rule holds for one derivative, unless it is piecewise constant.
twice = [{"differentiate": {"function": "f"}},
         {"differentiate": {"function": "grad_f", "mode": "forward", "name": "hessian"}},
         {"include": "llvm"}]
message = refusal(lambda: pipeline_run.run(twice, from_jax(jax.nn.softplus, x[0], name="f")))
assert "second derivative" in message and "logaddexp" in message, message
cube = from_jax(lambda v: jax.nn.relu(v) ** 3, x[0], name="f")
assert pipeline_run.compile(twice, cube, flags=["-O0"]).hessian(2.0, 1.0) == (8, 12, 12, 12)

halves = np.array([1, 2.5], jnp.bfloat16)
double = pipeline_run.compile("llvm", from_jax(lambda v: v + v, halves, name="f")).f
assert double(halves).tolist() == [2, 5] and double(halves).dtype == halves.dtype

stablehlo = jax.jit(jnp.sin).lower(x).as_text()
message = refusal(lambda: pipeline_run.run("cpu", stablehlo))
assert "from_jax" in message and "--tool" in message, message
