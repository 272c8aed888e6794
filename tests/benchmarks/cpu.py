"""Times the `cpu` recipe against JAX on the same cores, and checks that they agree.

cpu.py [JOB...]    JOB is a workload's name or `batched`; the default is all of them
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import driver  # noqa: E402
import workload_inputs as workloads  # noqa: E402

ROUNDS = 7
# How long each contender is called for in a round, as in peers/jax_workloads.py.
ROUND_MS = 300
LANES = 1024
CORES = sorted(os.sched_getaffinity(0))

Arrays = Sequence[NDArray[Any]]


@dataclass
class Timing:
    run_ms: float
    compile_ms: float
    results: Arrays


def find_jax() -> str:
    """See install_jax in third_party/install.sh."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    python = shutil.which(os.environ.get("JAX_PYTHON") or cache / "pipeline-run/jax/bin/python")
    return str(python or sys.exit("error: this benchmark needs JAX. Run it with `./dev bench`, "
                                  "or set JAX_PYTHON to a Python that has it."))


def time_jax(job: str, args: Arrays) -> Timing:
    os.sched_setaffinity(0, CORES[-1:])
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder) / "args.npz", *args)
        report = json.loads(subprocess.run(
            [find_jax(), str(HERE / "peers" / "jax_workloads.py"), job, folder],
            env={**os.environ, "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false"},
            stdout=subprocess.PIPE, check=True).stdout)
        results = list(np.load(Path(folder) / "results.npz").values())
    return Timing(report["run_ms"], report["compile_ms"], results)


def time_ours(ir: driver.Input, steps: list[Any], entry: str, args: Arrays,
              threads: int = 1) -> Timing:
    os.sched_setaffinity(0, CORES[-threads:])
    recipe = [*steps, {"include": "cpu", "with": {"threads": threads}}]
    trial = driver.execute(ir, recipe, entry, args, repeat=3)
    run = driver.execute(ir, recipe, entry, args, repeat=max(10, int(ROUND_MS / trial.min_ms)))
    return Timing(run.min_ms, run.compile_ms, run.results)


def race(*contenders: Callable[[], Timing]) -> list[Timing]:
    """Runs the contenders in turns, checks them against the first, and keeps their best times."""
    rounds = [[contender() for contender in contenders] for _ in range(ROUNDS)]
    for other in rounds[0][1:]:
        for actual, expected in zip(other.results, rounds[0][0].results, strict=True):
            tolerance = 1e-9 if expected.dtype == np.float64 else 1e-3
            error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
            if not error <= tolerance:
                sys.exit(f"error: the results differ by {error:.1e} of their norm")
    return [Timing(min(t.run_ms for t in timings), min(t.compile_ms for t in timings),
                   timings[0].results) for timings in zip(*rounds)]


def compare_gradients(names: Sequence[str]) -> None:
    print("Value and gradient, in ms\n"
          f"{'':14}{'ours':>8}{'JAX':>8}{'ratio':>7}{'2 threads':>12}{'speed-up':>10}"
          f"{'compile':>10}{'JAX':>6}{'ratio':>7}")
    ratios = []
    for name in names:
        args = workloads.arguments("large", name)

        def time_gradient(threads: int) -> Timing:
            return time_ours(workloads.path("large", name), [{"differentiate": {"function": name}}],
                             f"grad_{name}", args, threads)

        jax, one, two = race(lambda: time_jax(name, args), lambda: time_gradient(1),
                             lambda: time_gradient(2))
        ratios.append(one.run_ms / jax.run_ms)
        print(f"{name:14}{one.run_ms:8.2f}{jax.run_ms:8.2f}{ratios[-1]:7.2f}"
              f"{two.run_ms:12.2f}{one.run_ms / two.run_ms:10.2f}"
              f"{one.compile_ms:10.0f}{jax.compile_ms:6.0f}{one.compile_ms / jax.compile_ms:7.2f}",
              flush=True)
    print(f"{'geometric mean':30}{statistics.geometric_mean(ratios):7.2f}")


def loop_over_lanes(args: Arrays, shared: Sequence[int]) -> str:
    """A function `looped` that calls `mlp` once for each lane."""
    def tensor(shape: Sequence[int]) -> str:
        return f"tensor<{''.join(f'{size}x' for size in shape)}f64>"

    losses = tensor([LANES])
    parameters = ", ".join(f"%a{i}: {tensor(a.shape)}" for i, a in enumerate(args))
    slices = "\n".join(
        f"%s{i} = tensor.extract_slice %a{i}[%lane, 0, 0] {[1, *a.shape[1:]]} [1, 1, 1]"
        f" : {tensor(a.shape)} to {tensor(a.shape[1:])}"
        for i, a in enumerate(args) if i not in shared)
    operands = ", ".join(f"%a{i}" if i in shared else f"%s{i}" for i in range(len(args)))
    types = ", ".join(tensor(a.shape if i in shared else a.shape[1:]) for i, a in enumerate(args))
    return f"""
        func.func @looped({parameters}) -> {losses} {{
          %first = arith.constant 0 : index
          %step = arith.constant 1 : index
          %end = arith.constant {LANES} : index
          %none = tensor.empty() : {losses}
          %all = scf.for %lane = %first to %end step %step iter_args(%some = %none) -> {losses} {{
            {slices}
            %loss = func.call @mlp({operands}) : ({types}) -> f64
            %more = tensor.insert %loss into %some[%lane] : {losses}
            scf.yield %more : {losses}
          }}
          return %all : {losses}
        }}"""


def compare_batched() -> None:
    shared = [1, 2, 3, 4, 5, 6]
    rng = np.random.default_rng(0)
    args = [array if position in shared else rng.uniform(-1, 1, (LANES, *array.shape))
            for position, array in enumerate(workloads.arguments("small", "mlp"))]
    mlp = workloads.path("small", "mlp").read_text()
    batch = {"batch": {"function": "mlp", "sizes": [LANES], "shared": shared}}
    jax, batched, looped = race(
        lambda: time_jax("batched", args),
        lambda: time_ours(mlp, [batch], "batched_mlp", args),
        lambda: time_ours(mlp + loop_over_lanes(args, shared), [], "looped", args))
    print(f"The small mlp on {LANES} lanes with shared weights: {batched.run_ms:.3f} ms")
    for name, other in ("a loop over the lanes", looped), ("jax.vmap", jax):
        print(f"  {other.run_ms / batched.run_ms:.2f} times as fast as {name}"
              f" ({other.run_ms:.3f} ms)")


def main(jobs: Sequence[str]) -> None:
    known = [*workloads.NAMES, "batched"]
    if not set(jobs) <= set(known):
        sys.exit(f"{__doc__}\nThe jobs are {', '.join(known)}.")
    workloads.keep_freed_memory()
    if names := [job for job in jobs or known if job != "batched"]:
        compare_gradients(names)
    if "batched" in (jobs or known):
        compare_batched()


if __name__ == "__main__":
    main(sys.argv[1:])
