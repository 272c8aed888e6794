"""jax_checkpoint.py FOLDER GROUP...: the gradient of unrolled layers in JAX, for ../peak-limit.py.

Each GROUP is how many layers share one `jax.checkpoint`, or 0 for none. The arguments are
FOLDER/args.npz. Prints the peak, the time and the loss of each as JSON.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

REPEATS = 7


def layers(x: Any, weights: Any) -> Any:
    for weight in weights:
        x = jnp.tanh(x @ weight)
    return x


def measure(args: list[Any], group: int) -> dict[str, float]:
    def loss(x: Any, *weights: Any) -> Any:
        size = group or len(weights)
        for start in range(0, len(weights), size):
            x = (jax.checkpoint(layers) if group else layers)(x, weights[start:start + size])
        return jnp.sum(jnp.square(x))

    gradient = jax.value_and_grad(loss, argnums=tuple(range(len(args))))
    compiled = jax.jit(gradient).lower(*args).compile()
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        value, _ = jax.block_until_ready(compiled(*args))
        times.append(time.perf_counter() - start)
    memory = compiled.memory_analysis()
    return {"peak_bytes": memory.temp_size_in_bytes + memory.output_size_in_bytes,
            "ms": min(times) * 1e3, "loss": float(value)}


if __name__ == "__main__":
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    arrays = [jnp.asarray(array) for array in np.load(Path(sys.argv[1]) / "args.npz").values()]
    print(json.dumps([measure(arrays, int(group)) for group in sys.argv[2:]]))
