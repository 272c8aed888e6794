"""Times the `gradient` recipe against JAX on the models in peers/jax_models.py.

models.py [MODEL...]    the default is all of them

Both sides run in this process, on one core and in turns. Ours is called through the Python package.
"""

import os
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path[:0] = map(str, [HERE / "peers", HERE.parent / "support",
                         HERE.parents[1] / "cli" / "python"])
import driver  # noqa: E402
import workload_inputs as workloads  # noqa: E402
from cpu import find_jax  # noqa: E402

ROUNDS, ROUND_SECONDS = 5, 0.1


def hide_size(ir: str, size: int) -> str:
    """Puts `?` for the first size of the first argument, which no other dimension has."""
    def rewrite(line: str) -> str:
        if f"<{size}x" not in line:
            return line
        line = line.replace(f"<{size}x", "<?x").replace("tensor.empty()", "tensor.empty(%size)")
        line = line.replace(f"output_shape [{size}", "output_shape [%size")
        if found := re.search(r"func\.func .*\((%\w+): (tensor<.*?>)", line):
            line += (f"\n%first = arith.constant 0 : index"
                     f"\n%size = tensor.dim {found[1]}, %first : {found[2]}")
        return re.sub(r"(%\w+) = arith.constant dense<(.*)> : (tensor<\?.*x(\w+)>)",
                      r"\1_element = arith.constant \2 : \4\n"
                      r"\1 = tensor.splat \1_element[%size] : \3", line)
    return "\n".join(map(rewrite, ir.splitlines()))


def least_ms(call: Callable[[], Any]) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < ROUND_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def compare(name: str) -> float:
    import jax
    import pipeline_run
    from jax_models import MODELS

    model = MODELS[name]
    theirs = list(model.arguments())
    ours = [np.array(argument) for argument in theirs]
    floats = tuple(i for i, argument in enumerate(ours) if argument.dtype.kind != "i")
    ir = pipeline_run.from_jax(model.loss, *theirs, name="loss")
    if model.hidden_size:
        ir = hide_size(ir, model.hidden_size)

    start = time.perf_counter()
    peer = jax.jit(jax.value_and_grad(model.loss, floats)).lower(*theirs).compile()
    peer_compile_ms = 1e3 * (time.perf_counter() - start)
    memory = peer.memory_analysis()
    peer_bytes = memory.temp_size_in_bytes + memory.output_size_in_bytes
    params = {"function": "loss"}
    gradient = pipeline_run.compile("gradient", ir, params=params).grad_loss
    run = driver.execute(ir, "gradient", "grad_loss", params=params, args=[
        array.astype(np.float32) if i in floats else array for i, array in enumerate(ours)])

    for actual, expected in zip(gradient(*ours), jax.tree.leaves(peer(*theirs)), strict=True):
        tolerance = 1e-3 if expected.dtype == np.float32 else 1e-2
        actual, expected = np.asarray(actual, np.float64), np.asarray(expected, np.float64)
        if not np.linalg.norm(actual - expected) <= tolerance * np.linalg.norm(expected):
            sys.exit(f"error: the results of {name} differ")
    rounds = [(least_ms(lambda: gradient(*ours)),
               least_ms(lambda: jax.block_until_ready(peer(*theirs)))) for _ in range(ROUNDS)]
    our_ms, peer_ms = np.min(rounds, axis=0)
    print(f"{name:14}{our_ms:8.2f}{peer_ms:8.2f}{our_ms / peer_ms:7.2f}"
          f"{run.peak_bytes / 2**20:11.2f}{peer_bytes / 2**20:7.2f}"
          f"{run.peak_bytes / peer_bytes:7.2f}"
          f"{run.compile_ms:13.0f}{peer_compile_ms:6.0f}{run.compile_ms / peer_compile_ms:7.2f}",
          flush=True)
    return float(our_ms / peer_ms)


def main(names: Sequence[str]) -> None:
    import jax
    from jax_models import MODELS

    if not set(names) <= set(MODELS):
        sys.exit(f"{__doc__}\nThe models are {', '.join(MODELS)}.")
    jax.config.update("jax_enable_compilation_cache", False)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    # Starting the backend is no part of the compile time.
    jax.jit(jax.grad(lambda x: (x @ x).sum()))(np.ones((3, 3), np.float32))
    print(f"{'':14}{'ms':>8}{'JAX':>8}{'ratio':>7}{'peak, MiB':>11}{'JAX':>7}{'ratio':>7}"
          f"{'compile, ms':>13}{'JAX':>6}{'ratio':>7}")
    ratios = [compare(name) for name in names or MODELS]
    print(f"{'geometric mean':30}{statistics.geometric_mean(ratios):7.2f}")


if __name__ == "__main__":
    if "XLA_FLAGS" in os.environ and os.path.samefile(sys.executable, find_jax()):
        main(sys.argv[1:])
    else:
        # These settings take effect when a process starts.
        workloads.keep_freed_memory()
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
        os.environ.update(XLA_FLAGS="--xla_cpu_multi_thread_eigen=false",
                          PIPELINE_RUN=driver.PROGRAM)
        os.execvp(find_jax(), [find_jax(), *sys.argv])
