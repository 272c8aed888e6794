"""Prints how often `check` is right about lowerings to LLVM, with `mlir-opt` as the judge.

Each pipeline in checker/ is tried on the programs of its families. It works on one if `mlir-opt`
leaves only ops that translate to LLVM IR. From the pipelines that work, mutants are drawn by
dropping a step or swapping two, and a mutant is a real break on a program that it no longer lowers.

With --verbose, each wrong answer is listed. --held-out adds those of the held-out set, which no
contract may then be tuned on.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterator, Sequence

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import driver  # noqa: E402

CASES = Path(__file__).with_suffix("")
MLIR_OPT = shutil.which("mlir-opt-22") or "mlir-opt"
SEPARATOR = "// -----\n"
MUTANTS_PER_PIPELINE = 10
PROGRAMS_PER_MUTANT = 3

Steps = tuple[str, ...]

# Each rate: the count, what it is a share of, and its description.
RATES = [("warned", "working", "working lowerings that draw a warning"),
         ("refused", "working", "working lowerings that draw an error"),
         ("blind", "working", "working lowerings on which it loses track, and says so"),
         ("flagged", "breaks", "real breaks flagged, with a target"),
         ("flagged without target", "breaks", "real breaks flagged, with no target"),
         ("cured", "remedied", "flagged breaks that its remedies cure"),
         ("unfit flagged", "unfit", "pipelines flagged on a program that they can't lower")]


@dataclass(frozen=True)
class Program:
    family: str
    name: str
    text: str


def read_programs(path: Path) -> list[Program]:
    """Each chunk starts with a comment that holds its family and its name."""
    return [Program(chunk.split()[1], chunk.split()[2], chunk)
            for chunk in path.read_text().split(SEPARATOR)]


def read_pipelines(path: Path) -> Iterator[tuple[list[str], Steps]]:
    for paragraph in path.read_text().split("\n\n"):
        if not paragraph.startswith("#"):
            families, _, steps = paragraph.partition(":")
            yield families.split(), tuple(" ".join(steps.split()).split(", "))


@lru_cache
def function_passes() -> frozenset[str]:
    listed = subprocess.run([driver.PROGRAM, "list", "passes", "--format", "json"],
                            capture_output=True, check=True).stdout
    return frozenset(entry["name"] for entry in json.loads(listed)
                     if (entry.get("anchor") or "").startswith("func"))


def lowers(steps: Steps, programs: Sequence[Program]) -> list[bool]:
    """For each program, whether `mlir-opt` takes it all the way down with these steps."""
    # mlir-opt has this pass of ours under another name.
    steps = tuple(re.sub("^erase-transform-", "test-transform-dialect-erase-", s) for s in steps)
    nested = [f"func.func({step})" if step.split("{")[0] in function_passes() else step
              for step in steps]
    process = subprocess.run(
        ["timeout", "5", MLIR_OPT, f"--pass-pipeline=builtin.module({','.join(nested)})",
         "--split-input-file", "--mlir-print-op-generic", "--mlir-disable-threading"],
        input=SEPARATOR.join(program.text for program in programs), text=True, capture_output=True)
    outputs = process.stdout.split(SEPARATOR)
    # A crash or a hang takes the other programs' output with it.
    if process.returncode not in (0, 1) or len(outputs) != len(programs):
        return [len(programs) > 1 and lowers(steps, [program])[0] for program in programs]
    return [bool(ops) and all(op == "builtin.module" or op.startswith(("llvm.", "omp."))
                              for op in ops)
            for ops in (re.findall(r'"(\w+\.[\w.]+)"\(', output) for output in outputs)]


def check(steps: Steps, program: Program, target: bool = True) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as recipe:
        json.dump({"target": "llvm" if target else None, "pipeline": steps}, recipe)
        recipe.flush()
        process = subprocess.run([driver.PROGRAM, "check", recipe.name, "-", "--format", "json"],
                                 input=program.text, text=True, capture_output=True)
    report: dict[str, Any] = json.loads(process.stdout)
    if report["reach"] is None:
        sys.exit(f"error: {program.name} or its pipeline is invalid\n{process.stderr}")
    return report


def findings(report: dict[str, Any], *severities: str) -> list[str]:
    return [diagnostic["message"] for diagnostic in report["diagnostics"]
            if diagnostic["severity"] in (severities or ("warning", "error"))]


def mutate(steps: Steps, rng: random.Random) -> Iterator[tuple[str, Steps]]:
    """Half of the mutants lack a step. In the others, two steps swap, mostly neighbours."""
    for i in rng.sample(range(len(steps)), min(len(steps), MUTANTS_PER_PIPELINE // 2)):
        yield f"without {steps[i]}", steps[:i] + steps[i + 1:]
    for i in rng.sample(range(len(steps) - 1), min(len(steps) - 1, MUTANTS_PER_PIPELINE // 2)):
        j = rng.choice([i + 1, i + 1, rng.randrange(i + 1, len(steps))])
        swapped = list(steps)
        swapped[i], swapped[j] = steps[j], steps[i]
        yield f"{steps[i]} swapped with {steps[j]}", tuple(swapped)


def apply_edits(steps: Steps, edits: list[dict[str, Any]]) -> Steps:
    def with_options(step: str, edit: dict[str, Any]) -> str:
        name, _, old = step.rstrip("}").partition("{")
        options = [*old.split(), *(f"{k}={v}" for k, v in edit.get("options", {}).items())]
        return f"{name}{{{' '.join(options)}}}" if options else name

    kept = dict(enumerate(steps, 1))
    placed: dict[int, list[str]] = {number: [] for number in range(1, len(steps) + 2)}
    for edit in edits:
        if edit["kind"] == "set-option":
            kept[edit["step"]] = with_options(kept[edit["step"]], edit)
            continue
        step = with_options(edit["pass"], edit) if "pass" in edit else kept.pop(edit["step"])
        if edit["kind"] != "remove":
            placed[edit["before"] or len(steps) + 1].append(step)
    return tuple(step for number, before in placed.items()
                 for step in [*before, *([kept[number]] if number in kept else [])])


def follow_remedies(steps: Steps, program: Program, report: dict[str, Any]) -> Steps:
    """Applies one remedy after another, as a user would."""
    for _ in range(6):
        remedy = next((remedy for remedy in report["remedies"] if remedy["certain"]), None)
        if not remedy:
            break
        steps = apply_edits(steps, remedy["edits"])
        report = check(steps, program)
    return steps


class Tally:
    def __init__(self, verbose: bool) -> None:
        self.counts: Counter[str] = Counter()
        self.verbose = verbose

    def count(self, key: str, holds: Any, is_good: bool, detail: str) -> None:
        self.counts[key] += bool(holds)
        if self.verbose and bool(holds) != is_good:
            print(f"{'not ' * is_good}{key}: {detail}")

    def judge_pair(self, steps: Steps, program: Program, works: bool, label: str) -> None:
        report = check(steps, program)
        self.counts["working" if works else "unfit"] += 1
        if not works:
            self.count("unfit flagged", findings(report), True, label)
            return
        for key, severity in [("warned", "warning"), ("refused", "error")]:
            messages = findings(report, severity)
            self.count(key, messages, False, f"{label}: {messages}")
        self.counts["blind"] += not report["reach"]["complete"]

    def judge_break(self, steps: Steps, program: Program, label: str, with_remedy: bool) -> None:
        report = check(steps, program)
        self.counts["breaks"] += 1
        self.count("flagged", findings(report), True, label)
        if findings(report):
            self.count("flagged without target", findings(check(steps, program, target=False)),
                       True, label)
        if findings(report) and with_remedy:
            self.counts["remedied"] += 1
            cured = follow_remedies(steps, program, report)
            self.count("cured", lowers(cured, [program])[0], True,
                       f"{label}: {[remedy['text'] for remedy in report['remedies']]}")


def measure(prefix: str, verbose: bool) -> Counter[str]:
    tally = Tally(verbose)
    everything = read_programs(CASES / f"{prefix}programs.mlir")
    for number, (families, steps) in enumerate(read_pipelines(CASES / f"{prefix}pipelines.txt"), 1):
        programs = [program for program in everything if program.family in families]
        verdicts = dict(zip(programs, lowers(steps, programs)))
        for program, works in verdicts.items():
            tally.judge_pair(steps, program, works, f"pipeline {number} on {program.name}")
        working = [program for program in programs if verdicts[program]]
        rng = random.Random(number)
        for mutation, mutant in mutate(steps, rng) if working else ():
            chosen = rng.sample(working, min(len(working), PROGRAMS_PER_MUTANT))
            broken = [program for program, works in zip(chosen, lowers(mutant, chosen))
                      if not works]
            for program in broken:
                tally.judge_break(mutant, program,
                                  f"pipeline {number} on {program.name}, {mutation}",
                                  with_remedy=program is broken[0])
    return tally.counts


def main() -> None:
    sets = {"tuned on": measure("", "--verbose" in sys.argv),
            "held out": measure("held-out-", "--held-out" in sys.argv)}
    print(f"{'':56}" + "".join(f"{name:>22}" for name in sets))
    for key, whole, description in RATES:
        print(f"{description:56}" + "".join(
            f"{f'{counts[key]} of {counts[whole]}':>14}{counts[key] / counts[whole]:8.1%}"
            for counts in sets.values()))


if __name__ == "__main__":
    main()
