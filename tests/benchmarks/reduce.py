"""Times `reduce` on a crash and on a miscompile, each buried in 5,000 ops and ten steps.

The peer is `mlir-reduce`, which is told the guilty step, since it cannot shrink a pipeline. Its
test program runs that step. It is stopped after PEER_SECONDS, and then leaves nothing.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Sequence

import yaml

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import buried  # noqa: E402
from driver import PROGRAM  # noqa: E402

OPS, PEER_SECONDS = 5000, 120
PEER = shutil.which("mlir-reduce-22") or "mlir-reduce"


def count_ops(path: Path) -> int:
    report = path.with_suffix(".json")
    subprocess.run([PROGRAM, "--pass-pipeline=symbol-privatize", path, "--report", report],
                   stdout=subprocess.DEVNULL, check=True)
    return int(json.loads(report.read_text())["steps"][0]["ops_before"])


def compare(folder: Path, needle: str, guilty: str, flags: Sequence[str], test: str) -> None:
    """`test` is a shell command that succeeds if the file `$1` still shows the failure."""
    recipe, ir, script = folder / "recipe.yaml", folder / "input.mlir", folder / "test"
    recipe.write_text(yaml.dump({"pipeline": [*buried.STEPS, guilty]}))
    ir.write_text(buried.bury(needle, OPS))
    print(f"{guilty}, in {count_ops(ir)} ops")

    start = time.perf_counter()
    subprocess.run([PROGRAM, "reduce", recipe, ir, *flags, "-o", folder / "ours", "--quiet"],
                   stdout=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - start
    steps = yaml.safe_load((folder / "ours/recipe.yaml").read_text())["pipeline"]
    print(f"  reduce:      {count_ops(folder / 'ours/input.mlir'):5} ops and {len(steps)} step, "
          f"in {seconds:.1f} s", flush=True)

    # To `mlir-reduce`, status 1 means that the failure is still there.
    script.write_text(f"#!/bin/sh\nexport TMPDIR={folder}\n({test}) >/dev/null 2>&1 && exit 1\n"
                      "exit 0\n")
    script.chmod(0o755)
    assert subprocess.run([script, ir]).returncode == 1, "the peer's test misses the failure"
    start = time.perf_counter()
    peer = subprocess.run(["timeout", str(PEER_SECONDS), PEER, ir, "-o", folder / "peer.mlir",
                           f"-reduction-tree=traversal-mode=0 test={script}"], capture_output=True)
    outcome = (f"{count_ops(folder / 'peer.mlir'):5} ops" if peer.returncode == 0 else
               "stopped" if peer.returncode == 124 else f"status {peer.returncode}")
    print(f"  mlir-reduce: {outcome}, in {time.perf_counter() - start:.1f} s", flush=True)


def main() -> None:
    crashing, miscompiling = "optimize-allocation-liveness", "buffer-deallocation-pipeline"
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), buried.CRASH, crashing, [],
                f'{PROGRAM} --pass-pipeline={crashing} "$1"; [ $? = 3 ]')
        compare(Path(folder), buried.MISCOMPILE, miscompiling, ["--entry=main", "--arg=0.5"],
                f'{PROGRAM} bisect --pass-pipeline={miscompiling} "$1" --arg=0.5 2>&1 |'
                ' grep "^step 1 .* changes the results"')


if __name__ == "__main__":
    main()
