"""Trains a small classifier. JAX only writes the model down; pipeline-run differentiates it."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pipeline_run


def predict(weights: Any, x: Any) -> Any:
    w1, b1, w2 = weights
    return jax.nn.relu(x @ w1 + b1) @ w2


def loss(weights: Any, x: Any, labels: Any) -> Any:
    log_chances = jax.nn.log_softmax(predict(weights, x))
    return -jnp.take_along_axis(log_chances, labels[:, None], axis=1).mean()


# Points of the plane, in three rings.
random = np.random.default_rng(0)
labels = random.integers(3, size=256, dtype=np.int32)
angles, radii = random.uniform(0, 2 * np.pi, 256), 0.3 + labels + random.normal(0, 0.1, 256)
x = (radii * [np.cos(angles), np.sin(angles)]).T.astype(np.float32)
weights = [random.normal(0, 0.2, shape).astype(np.float32) for shape in [(2, 32), (32,), (32, 3)]]

ir = pipeline_run.from_jax(loss, weights, x, labels) + pipeline_run.from_jax(predict, weights, x)
model = pipeline_run.compile("gradient", ir, params={"function": "loss", "wrt": [0, 1, 2]})

for step in range(501):
    value, *gradients = model.grad_loss(*weights, x, labels)
    for weight, gradient in zip(weights, gradients):
        weight -= 0.3 * gradient
    if step % 100 == 0:
        print(f"step {step:3}: loss {value:.3f}")
print(f"accuracy {np.mean(model.predict(*weights, x).argmax(axis=1) == labels):.0%}")
