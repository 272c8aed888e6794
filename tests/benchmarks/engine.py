"""The engine against mlir-opt, with the same pipeline text and the same output."""

import filecmp
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("PIPELINE_RUN", str(ROOT / "build" / "bin" / "pipeline-run"))
PEER = shutil.which("mlir-opt-22") or "mlir-opt"
PIPELINE = (
    "builtin.module(one-shot-bufferize{bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map},buffer-deallocation-pipeline,"
    "func.func(convert-linalg-to-loops,canonicalize,cse),convert-scf-to-cf,"
    "expand-strided-metadata,lower-affine,convert-to-llvm,reconcile-unrealized-casts)")


def function(number: int) -> str:
    """A chain of eight elementwise ops."""
    t = f"tensor<{8 + number % 13}x32xf32>"
    lines = [f"func.func @f{number}(%v0: {t}, %b: {t}) -> {t} {{", f"%e = tensor.empty() : {t}"]
    for k, op in enumerate(["addf", "mulf", "subf", "divf"] * 2):
        lines.append(f"""%v{k + 1} = linalg.generic
            {{indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}}
            ins(%v{k}, %b : {t}, {t}) outs(%e : {t}) {{
          ^bb0(%x: f32, %y: f32, %o: f32):
            %r = arith.{op} %x, %y : f32
            linalg.yield %r : f32
          }} -> {t}""")
    return "\n".join([*lines, f"return %v8 : {t}", "}"])


def measure(commands: list[list[str]], rounds: int) -> list[tuple[float, float]]:
    """Each command's least seconds and peak MiB, taking them in turns."""
    best = [(float("inf"), 0.0)] * len(commands)
    for _ in range(rounds):
        for i, command in enumerate(commands):
            start = time.perf_counter()
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            best[i] = min(best[i], (time.perf_counter() - start, usage.ru_maxrss / 1024))
            if status != 0:
                raise SystemExit(f"failed: {command}")
    return best


def compare(folder: Path, functions: int, rounds: int) -> float:
    recipe, ir, ours, theirs = (str(folder / name) for name in ("r.yaml", "in.mlir", "a", "b"))
    Path(recipe).write_text(f'pipeline: "{PIPELINE}"\n')
    Path(ir).write_text("#id = affine_map<(i, j) -> (i, j)>\n"
                        + "\n".join(map(function, range(functions))))
    run = [PROGRAM, recipe, ir, "-o", ours]
    (seconds, memory), (timed, _), (peer, peer_memory) = measure(
        [run, [*run, "--timing"], [PEER, f"--pass-pipeline={PIPELINE}", ir, "-o", theirs]], rounds)
    if not filecmp.cmp(ours, theirs, shallow=False):
        raise SystemExit("the outputs differ")
    print(f"{functions:5} functions: {seconds * 1e3:7.1f} ms, mlir-opt {peer * 1e3:7.1f} ms, "
          f"{peer / seconds:.2f}x faster; {memory:.0f} MiB against {peer_memory:.0f}; "
          f"--timing costs {timed / seconds - 1:+.1%}", flush=True)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        compare(Path(name), 1, rounds=60)
        small = compare(Path(name), 200, rounds=3)
        large = compare(Path(name), 2000, rounds=2)
    print(f"ten times the functions take {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
