"""Times the gradient of 48 unrolled layers under `max-peak-bytes`, beside `jax.checkpoint`.

peak-limit.py [FILE.svg]    also plots time against the peak heap

Both sides run on one core. JAX's peak is what XLA reserves for temporaries and results.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import deep_models  # noqa: E402
import driver  # noqa: E402
import workload_inputs as workloads  # noqa: E402
from cpu import find_jax  # noqa: E402

LAYERS, ROWS, WIDTH = 48, 2048, 128
DIVISORS = [1.5, 2, 3, 4]
GROUPS = [0, 24, 12, 7]
MIB = 2**20

# The peak in bytes, and the time in milliseconds.
Point = tuple[float, float]


def plot(series: dict[str, list[Point]]) -> str:
    points = [point for line in series.values() for point in line]
    right = 10 * math.ceil(max(peak for peak, _ in points) / MIB / 10)
    top = 50 * math.ceil(max(ms for _, ms in points) / 50)
    parts = ['<rect width="560" height="340" fill="white"/>',
             '<text x="300" y="332" text-anchor="middle">peak heap, MiB</text>',
             '<text x="10" y="18">time, ms</text>']
    for fifth in range(6):
        x, y = 60 + 96 * fifth, 290 - 52 * fifth
        parts += [f'<path d="M60 {y}H540M{x} 30V290" stroke="#ddd"/>',
                  f'<text x="{x}" y="308" text-anchor="middle">{right * fifth // 5}</text>',
                  f'<text x="52" y="{y + 4}" text-anchor="end">{top * fifth // 5}</text>']
    for row, ((name, line), colour) in enumerate(zip(series.items(), ["#0b6bcb", "#c2410c"])):
        spots = [(round(60 + 480 * peak / MIB / right), round(290 - 260 * ms / top))
                 for peak, ms in sorted(line)]
        path = " ".join(f"{x},{y}" for x, y in spots)
        parts += [f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  *(f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in spots),
                  f'<text x="72" y="{258 + 20 * row}" fill="{colour}">{name}</text>']
    return ('<svg xmlns="http://www.w3.org/2000/svg" width="560" height="340" '
            'font-family="sans-serif" font-size="13">\n' + "\n".join(parts) + "\n</svg>\n")


def main() -> None:
    workloads.keep_freed_memory()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    ir = deep_models.unrolled(LAYERS, ROWS, WIDTH)
    args = deep_models.arguments(LAYERS, ROWS, WIDTH)

    def run(limit: Optional[int]) -> driver.Execution:
        return driver.execute(ir, "gradient", "grad_loss", args, repeat=7,
                              params={"function": "loss", "max-peak-bytes": limit})

    def report(label: str, point: Point, base: Point) -> None:
        print(f"{label:34}{point[0] / MIB:10.1f}{point[1]:8.1f}{point[1] / base[1]:8.2f}",
              flush=True)

    print(f"{'':34}{'peak, MiB':>10}{'ms':>8}{'ratio':>8}")
    free = run(None)
    ours: list[Point] = [(free.peak_bytes, free.min_ms)]
    report("no limit", ours[0], ours[0])
    for divisor in DIVISORS:
        limit = int(free.peak_bytes / divisor)
        limited = run(limit)
        if limited.peak_bytes > limit or not all(
                np.linalg.norm(a - b) <= 1e-4 * np.linalg.norm(b)
                for a, b in zip(limited.results, free.results, strict=True)):
            sys.exit(f"error: under {limit} bytes, the peak or the results are wrong")
        ours.append((limited.peak_bytes, limited.min_ms))
        report(f"limit of 1/{divisor}", ours[-1], ours[0])

    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder) / "args.npz", *args)
        rows = json.loads(subprocess.check_output(
            [find_jax(), str(HERE / "peers" / "jax_checkpoint.py"), folder, *map(str, GROUPS)],
            env={**os.environ, "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false"}))
    peers: list[Point] = [(row["peak_bytes"], row["ms"]) for row in rows]
    for group, row, point in zip(GROUPS, rows, peers):
        if not math.isclose(row["loss"], float(free.results[0]), rel_tol=1e-3):
            sys.exit("error: JAX computes another loss")
        report(f"jax.checkpoint on each {group} layers" if group else "JAX", point, ours[0])
    if sys.argv[1:]:
        Path(sys.argv[1]).write_text(plot({"max-peak-bytes": ours, "jax.checkpoint": peers}))


if __name__ == "__main__":
    main()
