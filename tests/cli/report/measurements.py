# RUN: %python %s
"""--timing, the JSON report, --trace and --dump-dir tell the same story."""

import re
from pathlib import Path

from reporting import load, run

STAGE = 'tidy "up" \\ é'
STEPS = [
    {"pass": "canonicalize", "when": {"has": "scf"}},
    {"stage": STAGE, "steps": [{"fixpoint": ["cse"]}, "symbol-dce"]},
    {"pass": "canonicalize", "when": {"has": "scf"}},
    {"lower-to": "llvm"},
]


def counts(report):
    return [(step["ops_before"], step["ops_after"]) for step in report["steps"]]


process = run(STEPS, "--timing", "--report=a.json", "--report=a.html", "--trace=trace.json",
              "--dump-dir=dumps/new")
assert process.stdout == run(STEPS).stdout

report = load("a.json")
steps, phases = report["steps"], report["phases"]
assert (report["version"], report["status"], report["input"]) == (1, "ok", "input.mlir")
assert counts(report) == [(7, 7), (7, 6), (6, 6), (6, 6), (6, 6)]
assert [step["changed"] for step in steps] == [False, True, False, False, True]
assert [step["runs"] for step in steps] == [0, 2, 1, 0, 1]
assert [step["stage"] for step in steps] == [None, STAGE, STAGE, None, None]
assert 0 < sum(pick["wall_ms"] for pick in steps[4]["passes"]) <= steps[4]["wall_ms"]
assert sum(step["wall_ms"] for step in steps) <= phases["pipeline_ms"]
assert sum(phases.values()) <= report["wall_ms"]

header, *lines, total = process.stderr.splitlines()
rows = [re.split(r"\s{2,}", line.strip()) for line in lines]
numbered = [row for row in rows if row[0].isdigit()]
assert [row[1] for row in numbered] == [step["name"] for step in steps]
assert [row[-2] for row in numbered] == ["not run", "yes", "no", "not run", "yes"]
assert numbered[1][5:7] == ["7", "6"] and f"[{STAGE}]" in [row[0] for row in rows]
parts = [float(row[2]) for row in numbered] + [float(row[1]) for row in rows if row[0][0] == "("]
assert min(parts) >= 0 and abs(sum(parts) - float(total.split()[1])) < 0.05

events = load("trace.json")["traceEvents"]


def names_within(name, category):
    outer = next(event for event in events if event["name"] == name)
    return [event["name"] for event in events if event["cat"] == category
            and outer["ts"] <= event["ts"] <= outer["ts"] + outer["dur"] - event["dur"] + 0.01]


assert names_within("pipeline", "step") == ["cse", "cse", "symbol-dce", "lower-to"]
assert names_within(STAGE, "step") == ["cse", "cse", "symbol-dce"]
assert names_within("lower-to", "pass") == [pick["name"] for pick in steps[4]["passes"]]

assert {path.name: path.read_text() for path in Path("dumps/new").iterdir()} == {
    "002-cse.mlir": run(STEPS, "--to=2").stdout, "005-lower-to.mlir": process.stdout}

# Runs that fail in a step, in the input and in the recipe.
run(["cse", {"require": {"none": ["arith"]}}, "cse"], "--report=a.json", status=1)
report = load("a.json")
assert report["status"] == "failed" and counts(report) == [(7, 6), (6, 6), (6, 6)]
assert [step["failed"] for step in report["steps"]] == [False, True, False]
run(["cse"], "--report=a.json", ir="\n  nonsense", status=1)
[error] = load("a.json")["diagnostics"]
assert (error["severity"], error["file"], error["line"]) == ("error", "input.mlir", 2)
run(["no-such-pass"], "--report=a.json", status=2)
assert load("a.json")["status"] == "invalid"

assert "would replace a file" in run(["cse"], "--report=input.mlir", status=2).stderr
assert "two outputs" in run(["cse"], "--report=b", "--trace=b", status=2).stderr
assert "two outputs" in run(["cse"], "--report=b", "-o", "dumps/../b", status=2).stderr
assert "cannot write" in run(["cse"], "--report=none/a.html", "--report=c.json", status=1).stderr
assert load("c.json")["steps"]
