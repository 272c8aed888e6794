"""The engine against mlir-opt, with the same pipeline text and the same output."""

import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("PIPELINE_RUN", str(ROOT / "build" / "bin" / "pipeline-run"))
PEER = shutil.which("mlir-opt-22") or "mlir-opt"
PIPELINE = (
    "builtin.module(one-shot-bufferize{bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map},buffer-deallocation-pipeline,"
    "func.func(convert-linalg-to-loops,canonicalize,cse),convert-scf-to-cf,"
    "expand-strided-metadata,lower-affine,convert-to-llvm,reconcile-unrealized-casts)")
SHAPES = 13


def function(number: int, linked: bool) -> str:
    """A chain of eight elementwise ops. If linked, it also takes a global and a constant that
    others share, and hands its result to an earlier function."""
    shape = f"{8 + number % SHAPES}x32xf32"
    t = f"tensor<{shape}>"
    lines = [f"func.func @f{number}(%v0: {t}, %b: {t}) -> {t} {{", f"%e = tensor.empty() : {t}"]
    operands = ["%b"] * 8
    if linked:
        operands[:2] = "%g", "%c"
        lines += [f"%m = memref.get_global @g{number % SHAPES} : memref<{shape}>",
                  f"%g = bufferization.to_tensor %m restrict : memref<{shape}> to {t}",
                  f"%c = arith.constant dense<{number % 5}.5> : {t}"]
    for k, op in enumerate(["addf", "mulf", "subf", "divf"] * 2):
        lines.append(f"""%v{k + 1} = linalg.generic
            {{indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}}
            ins(%v{k}, {operands[k]} : {t}, {t}) outs(%e : {t}) {{
          ^bb0(%x: f32, %y: f32, %o: f32):
            %r = arith.{op} %x, %y : f32
            linalg.yield %r : f32
          }} -> {t}""")
    if not linked or number < SHAPES:
        return "\n".join([*lines, f"return %v8 : {t}", "}"])
    callee = (number // SHAPES - 1) // 2 * SHAPES + number % SHAPES
    return "\n".join([*lines, f"%r = call @f{callee}(%v8, %b) : ({t}, {t}) -> {t}",
                      f"return %r : {t}", "}"])


def finish(process: "subprocess.Popen[bytes]") -> resource.struct_rusage:
    usage: resource.struct_rusage
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {process.args!r}")
    return usage


@dataclass
class Contender:
    command: list[str]
    seconds: list[float] = field(default_factory=list)
    peak_mib: float = 0

    def run(self) -> None:
        start = time.perf_counter()
        usage = finish(subprocess.Popen(self.command, stderr=subprocess.DEVNULL))
        self.seconds.append(time.perf_counter() - start)
        self.peak_mib = max(self.peak_mib, usage.ru_maxrss / 1024)

    def ratio_to(self, other: "Contender") -> float:
        """The median over rounds, in each of which the machine is about as fast for both."""
        return statistics.median(a / b for a, b in zip(self.seconds, other.seconds, strict=True))


def race(contenders: list[Contender], rounds: int) -> None:
    for number in range(rounds):
        for contender in contenders[::-1] if number % 2 else contenders:
            contender.run()


def share_a_core(contenders: list[Contender]) -> list[float]:
    """The CPU time of each, run all at once on one core, which is then as fast for all."""
    core = [max(os.sched_getaffinity(0))]
    processes = [subprocess.Popen([*contender.command, "-j2"], stderr=subprocess.DEVNULL,
                                  preexec_fn=lambda: os.sched_setaffinity(0, core))
                 for contender in contenders]
    return [usage.ru_utime + usage.ru_stime for usage in map(finish, processes)]


def write_input(folder: Path, functions: int, linked: bool = False) -> str:
    path = folder / f"{functions}{'-linked' * linked}.mlir"
    tables = [f'memref.global "private" constant @g{i} : memref<{8 + i}x32xf32> = dense<{i}.0>'
              for i in range(SHAPES * linked)]
    path.write_text("\n".join(["#id = affine_map<(i, j) -> (i, j)>", *tables,
                               *(function(number, linked) for number in range(functions))]))
    return str(path)


def ours(ir: str, *flags: str, target: str = "null") -> Contender:
    recipe = Path(ir).with_name(f"{target}.yaml")
    recipe.write_text(f'pipeline: "{PIPELINE}"\ntarget: {target}\n')
    return Contender([PROGRAM, str(recipe), ir, "-o", f"{ir}.ours", *flags])


def canonical(path: str) -> list[str]:
    """The lines of an output, apart from the order in which one-shot-bufferize has met the
    constants. Between functions that call each other, that differs from run to run."""
    text = Path(path).read_text()
    constants = dict(re.findall(r"global private constant @(__constant\w+)(\(.*?\))", text))
    lines = re.sub(r"__constant\w+", lambda name: str(constants[name[0]]), text).splitlines()
    return sorted(line for line in lines if " llvm.mlir.global " in line) + [
        line for line in lines if " llvm.mlir.global " not in line]


def compare_with_peer(folder: Path, functions: int, rounds: int, linked: bool = False) -> None:
    ir = write_input(folder, functions, linked)
    we, peer = ours(ir), Contender([PEER, f"--pass-pipeline={PIPELINE}", ir, "-o", f"{ir}.peer"])
    race([we, peer], rounds)
    if canonical(f"{ir}.ours") != canonical(f"{ir}.peer"):
        raise SystemExit("the outputs differ")
    print(f"{functions:5} {'linked' if linked else 'apart '}: "
          f"{statistics.median(we.seconds) * 1e3:7.1f} ms, "
          f"mlir-opt {statistics.median(peer.seconds) * 1e3:7.1f} ms, "
          f"{peer.ratio_to(we):.2f}x faster; {we.peak_mib:.0f} MiB against {peer.peak_mib:.0f}",
          flush=True)


def measure_overheads(folder: Path, rounds: int) -> None:
    small, large = write_input(folder, 200), write_input(folder, 2000)
    tenth, plain = ours(small), ours(large)
    race([tenth, plain], rounds)
    print(f"ten times the functions take {plain.ratio_to(tenth):.1f} times as long")

    # These costs are smaller than the difference between one run's wall time and the next's.
    for name, costly in [("--timing", ours(large, "--timing")),
                         ("holding the IR to a target", ours(large, target="llvm"))]:
        times = (share_a_core([plain, costly]) for _ in range(rounds))
        cost = statistics.median(more / less - 1 for less, more in times)
        print(f"{name} costs {cost:+.1%} of CPU time", flush=True)

    # The checks can't be turned off, but they are among what lies outside the phases.
    ours(large, "--report", str(folder / "report.json")).run()
    report = json.loads((folder / "report.json").read_text())
    outside = 1 - sum(report["phases"].values()) / report["wall_ms"]
    print(f"start-up and the dependency checks take {outside:.1%}")


def measure_serial_share(folder: Path) -> None:
    """Two threads take twice the wall time in CPU time, less what only one of them can do."""
    for linked in False, True:
        start = time.perf_counter()
        usage = finish(subprocess.Popen(ours(write_input(folder, 2000, linked), "-j2").command))
        work = usage.ru_utime + usage.ru_stime
        serial = 2 * (time.perf_counter() - start) - work
        print(f"{'linked' if linked else 'apart'}: {serial / work:.0%} of the work is serial")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for functions, rounds in (1, 61), (200, 11), (2000, 5):
            compare_with_peer(Path(name), functions, rounds)
        compare_with_peer(Path(name), 2000, rounds=5, linked=True)
        measure_serial_share(Path(name))
        measure_overheads(Path(name), rounds=5)


if __name__ == "__main__":
    main()
