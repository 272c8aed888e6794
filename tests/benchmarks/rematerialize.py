"""Prints each workload's peak heap and run time without `rematerialize` and with each policy.

The `llvm` recipe lowers all three, so the pass is the only difference.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import driver  # noqa: E402
import workload_inputs as workloads  # noqa: E402

VARIANTS: dict[str, list[Any]] = {
    "without": [],
    "memory": [{"rematerialize": {"policy": "memory"}}],
    "speed": [{"rematerialize": {"policy": "speed"}}]}


def main() -> None:
    workloads.keep_freed_memory()
    print(f"{'':14}{'peak heap in KiB':>27}{'run time in ms':>27}{'time ratio':>18}")
    headings = [*VARIANTS, *VARIANTS, *list(VARIANTS)[1:]]
    print(" " * 14 + "".join(f"{heading:>9}" for heading in headings))
    for name in workloads.NAMES:
        runs = [driver.execute(workloads.path("large", name), [*steps, {"include": "llvm"}], name,
                               workloads.arguments("large", name), repeat=10)
                for steps in VARIANTS.values()]
        if not all(np.array_equal(run.results, runs[0].results) for run in runs):
            sys.exit(f"error: the value of {name} changed")
        print(f"{name:14}" + "".join(f"{run.peak_bytes / 1024:9.0f}" for run in runs)
              + "".join(f"{run.min_ms:9.2f}" for run in runs)
              + "".join(f"{run.min_ms / runs[0].min_ms:9.2f}" for run in runs[1:]), flush=True)


if __name__ == "__main__":
    main()
