"""Compares the search of `tune` with random choice, on the loop schedule of a matrix product.

One run of `tune` times every configuration. Then searches with a few trials run under several
seeds, and the table gives the time of what each has found. For random choice, the expected time
of the best of as many trials follows from the table exactly.
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import driver  # noqa: E402

TRIALS = (10, 20)
SEEDS = 10

INPUT = """
!matrix = memref<128x128xf32>
func.func @main(%a: !matrix, %b: !matrix, %c: !matrix) {
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  return
}"""
RECIPE = """
params: {rows: 1, columns: 1, depth: 1}
pipeline:
  - convert-linalg-to-affine-loops
  - affine-loop-tile: {tile-sizes: [$rows, $columns, $depth]}
  - lower-to: llvm
"""
KNOBS = {"rows": [1, 2, 4, 8, 32, 128], "columns": [1, 2, 4, 8, 32, 128],
         "depth": [1, 2, 4, 8, 32, 128]}


def tune(folder: Path, *flags: str) -> Any:
    return json.loads(subprocess.check_output(
        [driver.PROGRAM, "tune", "recipe.yaml", "input.mlir", *["--arg=random"] * 3, "-q", "-O2",
         "--format=json", "--reference=compiled",
         *(f"--vary={name}={values}" for name, values in KNOBS.items()), *flags], cwd=folder))


def expect_of_chance(times: list[float], trials: int) -> float:
    """The mean, over all sets of that many configurations, of the least time in the set."""
    return sum(time * math.comb(len(times) - 1 - rank, trials - 1)
               for rank, time in enumerate(sorted(times))) / math.comb(len(times), trials)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "input.mlir").write_text(INPUT)
        (folder / "recipe.yaml").write_text(RECIPE)
        table = {str(trial["params"]): trial["time_ms"] for trial in tune(folder)["trials"]}
        searches = [tune(folder, f"--trials={max(TRIALS)}", f"--seed={seed}")["trials"]
                    for seed in range(SEEDS)]

    times = list(table.values())
    best = min(times)
    print(f"{len(times)} configurations: the best takes {best:.3f} ms, and the median "
          f"{statistics.median(times) / best:.1f} times that")
    print(f"The time of the best so far, over the best of all; the mean of {SEEDS} seeds\n"
          f"{'trials':>6}{'search':>9}{'random':>9}")
    for count in TRIALS:
        found = statistics.mean(min(table[str(trial["params"])] for trial in trials[:count])
                                for trials in searches)
        print(f"{count:6}{found / best:9.2f}{expect_of_chance(times, count) / best:9.2f}")


if __name__ == "__main__":
    main()
