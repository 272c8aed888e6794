"""Runs a module through one built-in recipe, and compares what it does with the interpreter."""

import json
import math
import os
import random
import re
import resource
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

PROGRAM = os.environ.get("PIPELINE_RUN", "pipeline-run")
NO_STEPS = str(Path(__file__).with_name("no-steps.yaml"))
STRATEGIES = ("liveness", "ownership", "arena")
LANES = 3
CPU_SECONDS = int(os.environ.get("FUZZ_CPU_SECONDS", 30))


@dataclass(frozen=True)
class Configuration:
    recipe: str
    strategy: str = ""

    def __str__(self) -> str:
        return f"{Path(self.recipe).stem}-{self.strategy}".rstrip("-")

    @property
    def is_interpreted(self) -> bool:
        """These stop short of LLVM, and for their output the interpreter is the stricter test."""
        return self.recipe in ("cleanup", "bufferize")

    @property
    def settings(self) -> list[str]:
        settings = {"gradient": ["function=main"],
                    "batched": ["function=main", f"sizes=[{LANES}]", "shared=[0]"]}
        strategy = [f"strategy={self.strategy}"] if self.strategy else []
        return [f"--set={setting}" for setting in settings.get(self.recipe, []) + strategy]


CONFIGURATIONS = [Configuration("cleanup"), Configuration("bufferize"),
                  *(Configuration(recipe, strategy) for strategy in STRATEGIES
                    for recipe in ("llvm", "cpu", "batched", "gradient"))]


class Failure(Exception):
    """`kind` is wrong, leak, crash, refusal, hang, or invalid for a fault of the generator."""

    def __init__(self, kind: str, detail: str, line: int = 0) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind = kind
        # Of the module, if the error has a place there.
        self.line = line


def spell(arguments: Sequence[Any]) -> list[str]:
    return [f"--arg={a if isinstance(a, str) else json.dumps(a)}" for a in arguments]


def execute(recipe: str, module: Path, flags: Sequence[str]) -> Any:
    process = subprocess.run(
        [PROGRAM, "exec", recipe, str(module), "--format=json", "-j1", "--quiet", *flags],
        capture_output=True, text=True, env={**os.environ, "TMPDIR": str(module.parent)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS)))
    if process.returncode == -signal.SIGKILL:
        raise Failure("hang", f"no answer in {CPU_SECONDS} s of processor time")
    if process.returncode == 0:
        return json.loads(process.stdout)
    error = process.stderr.partition("error: ")[2].partition("\n")[0]
    place = re.match(r".*?\.mlir:(\d+)", process.stderr)
    raise Failure("wrong" if error.startswith("@") else
                  "refusal" if process.returncode in (1, 2) else "crash", error,
                  int(place[1]) if place else 0)


def interpret(module: Path, arguments: Sequence[Any]) -> Any:
    try:
        return execute(NO_STEPS, module, ["--interpret", *spell(arguments)])
    except Failure as failure:
        raise Failure("invalid", str(failure)) from None


def numbers(nested: Any) -> Iterator[Any]:
    if isinstance(nested, list):
        for item in nested:
            yield from numbers(item)
    else:
        yield nested


def agree(expected: Any, actual: Any) -> bool:
    """Only a few functions round, and their results are small."""
    if expected == actual:
        return True
    if isinstance(expected, list) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(agree, expected, actual))
    return (isinstance(expected, float) and isinstance(actual, float) and abs(expected) < 1e3 and
            math.isclose(expected, actual, rel_tol=1e-5, abs_tol=1e-6))


class Judge:
    """Of one module, whose @main takes `lanes[0]`. A batch takes all the lanes."""

    def __init__(self, module: Path, lanes: Sequence[Sequence[Any]], level: int) -> None:
        self.module, self.lanes, self.level = module, lanes, level
        self.answers: dict[str, Any] = {}

    def answer(self, arguments: Sequence[Any]) -> Any:
        key = str(arguments)
        if key not in self.answers:
            self.answers[key] = interpret(self.module, arguments)["results"]
        return self.answers[key]

    def check(self, configuration: Configuration, recipe: Optional[str] = None) -> None:
        """Raises a Failure. `recipe` is a file that stands in for the configuration's own."""
        arguments = self.lanes[0]
        flags = [] if recipe else configuration.settings
        flags.append("--interpret" if configuration.is_interpreted else f"-O{self.level}")
        if configuration.recipe == "batched":
            arguments = [arguments[0], *list(zip(*self.lanes))[1:]]
            flags.append("--entry=batched_main")
        elif configuration.recipe == "gradient":
            flags.append("--entry=grad_main")

        try:
            report = execute(recipe or configuration.recipe, self.module, flags + spell(arguments))
        except Failure as failure:
            # That is no fault of the recipe if the input itself goes wrong.
            if failure.kind != "refusal" or not failure.line:
                self.answer(self.lanes[0])
            raise
        results, expected = report["results"], self.answer(self.lanes[0])
        if configuration.recipe == "batched":
            expected = list(map(list, zip(*map(self.answer, self.lanes))))
        if configuration.recipe == "gradient":
            self.check_gradients(results[1:])
            results = results[:1]
        if not agree(expected, results):
            first = next(pair for pair in zip([*expected, None], results) if not agree(*pair))
            raise Failure("wrong", "expected {!s:.100}, got {!s:.100}".format(*first))
        if configuration.strategy and report["heap"]["leaked_bytes"]:
            raise Failure("leak", f"{report['heap']['leaked_bytes']} bytes")

    def check_gradients(self, gradients: Any) -> None:
        """Along one direction, against central differences. Two step sizes show their error."""
        def shift(step: float) -> tuple[Any, list[float]]:
            rng, direction = random.Random(0), []

            def moved(value: Any) -> Any:
                if isinstance(value, float):
                    direction.append(rng.uniform(0.5, 1.5) * rng.choice([-1, 1]))
                    return value + step * direction[-1]
                return list(map(moved, value)) if isinstance(value, list) else value
            return self.answer(moved(list(self.lanes[0])))[0], direction

        fine, coarse = ((shift(step)[0] - shift(-step)[0]) / (2 * step) for step in (1e-6, 2e-6))
        slope = sum(float(g) * d for g, d in zip(numbers(gradients), shift(1e-6)[1]))
        if not abs(slope - fine) <= 1e-5 + 1e-7 * abs(fine) + 10 * abs(fine - coarse):
            raise Failure("wrong", f"the slope is {fine}, but the gradient gives {slope}")
