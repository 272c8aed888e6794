"""Hunts for wrong results and crashes of the built-in recipes. Each is reduced and saved."""

import argparse
import collections
import itertools
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, Optional, Sequence

from . import chains
from .judge import (CONFIGURATIONS, LANES, PROGRAM, Configuration, Failure, Judge, execute,
                    interpret, spell)
from .programs import Batch, Program, program_at

PROGRAMS_PER_MODULE = 10
CHAINS_PER_MODULE = 150


class Finding(NamedTuple):
    name: str
    configuration: Configuration
    kind: str
    message: str
    module: str
    # What makes `reduce` hold on to this failure.
    flags: list[str]


def judge_of(batch: Batch, module: Path) -> Judge:
    """LLVM's optimizer takes most of the time, so only some modules go through it."""
    return Judge(module, [batch.arguments(lane) for lane in range(LANES)],
                 level=3 if batch.seed % 11 == 0 else 0)


def try_programs(batch: Batch, programs: Sequence[Program], configurations: Sequence[Configuration],
                 folder: Path) -> list[Finding]:
    """A module that fails is split, down to the programs that fail alone."""
    module = Path(tempfile.mkdtemp(dir=folder), "input.mlir")
    module.write_text(batch.module(programs))
    judge, findings = judge_of(batch, module), []
    for configuration in configurations:
        try:
            judge.check(configuration)
        except Failure as failure:
            blamed = program_at(programs, failure.line)
            some = [blamed] if blamed else programs[:len(programs) // 2]
            rest = [program for program in programs if program not in some]
            if blamed and rest and failure.kind == "refusal":
                found = [Finding(blamed.name, configuration, failure.kind, str(failure),
                                 batch.module(some), []),
                         *try_programs(batch, rest, [configuration], folder)]
            else:
                found = [finding for part in (some, rest) if len(programs) > 1
                         for finding in try_programs(batch, part, [configuration], folder)]
            findings += found or [Finding(programs[0].name, configuration, failure.kind,
                                          str(failure), batch.module(programs),
                                          flags_for(failure, batch, configuration))]
    return findings


def flags_for(failure: Failure, batch: Batch, configuration: Configuration) -> list[str]:
    if failure.kind in ("crash", "refusal"):
        return []
    # Those two add the function that is called, so the input is no reference for it.
    if failure.kind == "wrong" and configuration.recipe not in ("batched", "gradient"):
        return ["--entry=main", *spell(batch.arguments())]
    return ["--test"]


def try_seed(seed: int, configurations: Sequence[Configuration]) -> list[Finding]:
    findings = []
    with tempfile.TemporaryDirectory() as folder:
        for is_smooth in (False, True):
            fitting = [c for c in configurations if (c.recipe == "gradient") == is_smooth]
            if fitting:
                batch = Batch(seed, PROGRAMS_PER_MODULE, is_smooth)
                findings += try_programs(batch, batch.programs, fitting, Path(folder))
    return findings


def try_chains(name: str, group: Sequence[chains.Chain],
               configurations: Sequence[Configuration], folder: Path) -> list[Finding]:
    """Results are compared as text, which tells the two zeros apart."""
    def finding(k: int, configuration: Configuration, kind: str, message: str) -> Finding:
        text, arguments = chains.pack(group if k < 0 else [group[k]])
        return Finding(f"{name}_{max(k, 0)}", configuration, kind, f"{kind}: {message}", text,
                       ["--entry=main", "--tolerance=0", *spell(arguments)] * (kind == "wrong"))

    module, (text, arguments) = folder / "chains.mlir", chains.pack(group)
    module.write_text(text)
    expected, findings = chains.read_rows(group, interpret(module, arguments)), []
    for k, (chain, row) in enumerate(zip(group, expected)):
        if any(isinstance(model, int) and model != chains.wrap(got, chain.result)
               for model, got in zip(chain.expected, row) if got is not None):
            findings.append(finding(k, Configuration("interpreter"), "invalid", str(chain.lines)))
    for configuration in configurations:
        flags = ["--interpret" if configuration.is_interpreted else "-O0", *configuration.settings]
        try:
            rows = chains.read_rows(
                group, execute(configuration.recipe, module, flags + spell(arguments)))
        except Failure as failure:
            half, found = len(group) // 2, []
            for i, part in enumerate((group[:half], group[half:]) if half else ()):
                found += try_chains(f"{name}{'ab'[i]}", part, [configuration], folder)
            findings += found or [finding(-1, configuration, failure.kind,
                                          f"{failure}, in {group[0].lines}")]
            continue
        for k, (chain, wanted, got) in enumerate(zip(group, expected, rows)):
            if str(wanted) != str(got):
                x, a, b = next(t for t in zip(chain.pairs, wanted, got) if str(t[1]) != str(t[2]))
                findings.append(finding(k, configuration, "wrong",
                                        f"{'; '.join(chain.lines)} on {x}: expected {a}, got {b}"))
    return findings


def save(finding: Finding, output: Path, seconds: float) -> None:
    """Leaves the module, and beside it what `reduce` makes of it."""
    folder = output / f"{finding.name}-{finding.configuration}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "original.mlir").write_text(finding.module)
    print(f"{folder}: {finding.message}", flush=True)
    flags = list(finding.flags)
    if flags == ["--test"]:
        test, seed = folder / "still-fails", finding.name[1:].partition("_")[0]
        test.write_text(f"#!/bin/sh\nPYTHONPATH={shlex.quote(str(Path(__file__).parents[1]))} exec "
                        f"{shlex.quote(sys.executable)} -m fuzzing --seed {seed} --only "
                        f'{finding.configuration} --still {finding.kind} "$@"\n')
        test.chmod(0o755)
        flags.append(str(test))
    if seconds and finding.kind not in ("invalid", "hang", "refusal"):
        subprocess.run([PROGRAM, "reduce", finding.configuration.recipe, folder / "original.mlir",
                        *finding.configuration.settings, *flags, "-o", folder, "--quiet", "-O0",
                        f"--timeout={seconds}"])


def still_fails(options: Any, configuration: Configuration) -> bool:
    kind, recipe, module = options.still
    try:
        judge_of(Batch(options.seed, 0, configuration.recipe == "gradient"),
                 Path(module)).check(configuration, recipe)
    except Failure as failure:
        return bool(failure.kind == kind)
    return False


class Hunt:
    def __init__(self, options: Any) -> None:
        self.options = options
        self.kinds: collections.Counter[str] = collections.Counter()
        self.seen: set[str] = set()

    def report(self, findings: Sequence[Finding]) -> None:
        """A program is reduced once, and so is each refusal's or crash's message."""
        for finding in findings:
            self.kinds[finding.kind] += 1
            key = finding.name if finding.flags else \
                "".join(filter(str.isalpha, finding.message))[:60]
            if key not in self.seen:
                save(finding, self.options.output, self.options.reduce_for)
            self.seen.add(key)

    def programs(self, configurations: Sequence[Configuration]) -> None:
        options = self.options
        seeds = range(options.seed, options.seed - -options.programs // PROGRAMS_PER_MODULE)
        chosen = [[configurations[seed % len(configurations)]] if options.spread else configurations
                  for seed in seeds]
        clean = 0
        with ProcessPoolExecutor(options.jobs) as pool:
            for done, findings in enumerate(pool.map(try_seed, seeds, chosen), 1):
                self.report(findings)
                is_clean = all(finding.kind == "refusal" for finding in findings)
                clean = clean + PROGRAMS_PER_MODULE if is_clean else 0
                if done % 100 == 0 or done == len(seeds):
                    print(f"{done * PROGRAMS_PER_MODULE} programs from seed {options.seed}; the "
                          f"last {clean} had no fault", flush=True)

    def chains(self, configurations: Sequence[Configuration]) -> None:
        # Scalars have no buffers, and the other recipes end in `cpu`.
        fitting = [c for c in configurations if c.strategy in ("", "liveness")
                   and c.recipe not in ("bufferize", "batched", "gradient")]
        options, done = self.options, 0
        share = min(1, options.chains / len(chains.PAIRS))
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(options.seed, options.seed - -options.chains // len(chains.PAIRS)):
                for _, same_input in itertools.groupby(chains.draw_chains(seed, share),
                                                       lambda chain: chain.input):
                    while group := list(itertools.islice(same_input, CHAINS_PER_MODULE)):
                        self.report(try_chains(f"c{seed}_{done}", group, fitting, Path(folder)))
                        done += len(group)
        print(f"{done} chains from seed {options.seed}, of {len(chains.PAIRS)} pairs of ops")


def main() -> Optional[str]:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=int(time.time()), help="the first; by default a fresh one")
    add("--programs", type=int, default=1000, help="how many random programs (default: 1000)")
    add("--chains", type=int, default=len(chains.PAIRS),
        help="how many chains of scalar ops (default: one for each pair of ops)")
    add("--only", default="", metavar="NAME,...", help="recipes, or names such as cpu-arena")
    add("--recipe", metavar="FILE", help="try this recipe instead of the built-in ones")
    add("--spread", action="store_true",
        help="take each program through one recipe and strategy, in turn, instead of all")
    add("--reduce-for", type=float, default=60, metavar="SECONDS", help="each failure; 0 for not")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("-o", "--output", type=Path, default=Path("fuzz-failures"), metavar="DIR")
    add("--still", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    configurations = [c for c in CONFIGURATIONS
                      if {"", c.recipe, str(c)} & set(options.only.split(","))]
    if options.recipe:
        configurations = [Configuration(options.recipe)]
    if not configurations:
        parser.error(f"--only takes some of {', '.join(map(str, CONFIGURATIONS))}")
    if options.still:
        return None if still_fails(options, configurations[0]) else "it no longer fails so"

    hunt = Hunt(options)
    hunt.programs(configurations)
    hunt.chains(configurations)
    # A recipe may stop with an error, where it could not be right.
    print(f"refusals: {hunt.kinds.pop('refusal', 0)}")
    return ", ".join(f"{kind}: {count}" for kind, count in hunt.kinds.items()) or None


if __name__ == "__main__":
    sys.exit(main())
