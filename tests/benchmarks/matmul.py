"""Times the contraction kernel of `cpu` as a share of one core's peak, beside OpenBLAS.

The peak is measured, by a loop of independent fused multiply-adds on the widest vectors. OpenBLAS
is that of the NumPy which comes with JAX.
"""

import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import driver  # noqa: E402
import workload_inputs as workloads  # noqa: E402
from cpu import find_jax  # noqa: E402

SHAPES = [(256, 256, 256), (1024, 1024, 1024), (512, 1024, 256), (32, 1024, 256), (1024, 64, 1024)]
ROUNDS, REPEAT = 3, 20
PEER = """
import sys, timeit, numpy as np
m, n, k = map(int, sys.argv[1:])
a, b = np.ones((m, k), np.float32), np.ones((k, n), np.float32)
print(1e3 * min(timeit.repeat(lambda: a @ b, number=1, repeat=20)))"""


def measure_peak() -> float:
    """In GFLOPS. The chains fill twelve registers, which hides the latency."""
    lanes = 16 if "avx512f" in Path("/proc/cpuinfo").read_text() else 8
    vector, chains, trips = f"vector<{lanes}xf32>", range(12), 1_000_000
    types = ", ".join([vector] * len(chains))
    lines = [f"func.func @main(%x: f32, %n: index) -> f32 {{\n%v = vector.broadcast %x : f32 to "
             f"{vector}\n%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index",
             *(f"%s{i} = arith.constant dense<{i}.5> : {vector}" for i in chains),
             f"%r:{len(chains)} = scf.for %i = %c0 to %n step %c1 iter_args("
             f"{', '.join(f'%a{i} = %s{i}' for i in chains)}) -> ({types}) {{",
             *(f"%b{i} = vector.fma %v, %v, %a{i} : {vector}" for i in chains),
             f"scf.yield {', '.join(f'%b{i}' for i in chains)} : {types} }}",
             "%t0 = arith.constant 0.0 : f32",
             *(f"%t{i + 1} = vector.reduction <add>, %r#{i}, %t{i} : {vector} into f32"
               for i in chains), f"return %t{len(chains)} : f32 }}"]
    run = driver.execute("\n".join(lines), args=[0.5, trips], repeat=10 * REPEAT)
    return 2 * lanes * len(chains) * trips / run.min_ms / 1e6


def time_ours(m: int, n: int, k: int) -> float:
    a, b, c = (f"tensor<{rows}x{columns}xf32>" for rows, columns in ((m, k), (k, n), (m, n)))
    return driver.execute(f"""
      func.func @main(%a: {a}, %b: {b}) -> {c} {{
        %zero = arith.constant 0.0 : f32
        %empty = tensor.empty() : {c}
        %zeros = linalg.fill ins(%zero : f32) outs(%empty : {c}) -> {c}
        %c = linalg.matmul ins(%a, %b : {a}, {b}) outs(%zeros : {c}) -> {c}
        return %c : {c}
      }}""", "cpu", args=["random", "random"], repeat=REPEAT).min_ms


def time_peer(*shape: int) -> float:
    return float(subprocess.check_output([find_jax(), "-c", PEER, *map(str, shape)],
                                         env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}))


def main() -> None:
    workloads.keep_freed_memory()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    peak = measure_peak()
    print(f"peak: {peak:.0f} GFLOPS in f32\n{'m x n x k':18}{'ours':>7}{'OpenBLAS':>10}")
    for m, n, k in SHAPES:
        rounds = [(time_ours(m, n, k), time_peer(m, n, k)) for _ in range(ROUNDS)]
        ours, peer = (2 * m * n * k / min(times) / 1e6 / peak for times in zip(*rounds))
        print(f"{f'{m} x {n} x {k}':18}{ours:7.0%}{peer:10.0%}", flush=True)


if __name__ == "__main__":
    main()
