"""How the time of `deallocate` grows with the program, and how it compares with upstream's.

Times are the least of several runs. Upstream runs once, and is stopped at --limit times the time
of `deallocate`, since it needs minutes or more for some shapes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("PIPELINE_RUN") or str(ROOT / "build" / "bin" / "pipeline-run")
sys.path.append(str(ROOT / "tests" / "passes" / "deallocate" / "Inputs"))
import shapes  # noqa: E402


@dataclass
class Times:
    """Seconds spent in the pass, and in the whole process."""

    in_pass: float
    in_process: float


def measure(name: str, source: Path, runs: int, timeout: Optional[float] = None) -> Times:
    recipe, report = source.with_name("recipe.yaml"), source.with_name("report.json")
    recipe.write_text(f"pipeline: [{name}]")
    command = [PROGRAM, str(recipe), str(source), "--report", str(report), "-j", "1"]
    in_pass, in_process = [], []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=timeout)
        in_process.append(time.perf_counter() - start)
        in_pass.append(sum(step["wall_ms"] for step in json.loads(report.read_text())["steps"]))
    return Times(min(in_pass) / 1000, min(in_process))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buffers", type=int, default=10_000)
    parser.add_argument("--limit", type=float, default=25)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("shapes", nargs="*", default=["chain", "if", "for", "cfg"])
    options = parser.parse_args()

    print(f"{options.buffers} buffers; growth is from a tenth of them")
    print(f"{'shape':8}{'pass':>9}{'growth':>8}{'process':>10}{'growth':>8}{'upstream':>10}")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "input.mlir"
        for shape in options.shapes:
            source.write_text(shapes.program(shape, options.buffers // 10, 1024))
            small = measure("deallocate", source, options.runs)
            source.write_text(shapes.program(shape, options.buffers, 1024))
            large = measure("deallocate", source, options.runs)
            try:
                upstream = measure("buffer-deallocation-pipeline", source, 1,
                                   options.limit * large.in_process)
                ratio = f"{upstream.in_process / large.in_process:.0f}x"
            except subprocess.TimeoutExpired:
                ratio = f">{options.limit:.0f}x"
            print(f"{shape:8}{large.in_pass * 1000:6.0f} ms{large.in_pass / small.in_pass:7.1f}x"
                  f"{large.in_process * 1000:7.0f} ms{large.in_process / small.in_process:7.1f}x"
                  f"{ratio:>10}", flush=True)


if __name__ == "__main__":
    main()
