# RUN: %python %s
"""Every name that release 0.1.0 offered to scripts is still there, with the same type.

Run with an argument, this prints the names of the program at hand, as they stand in Inputs/.
"""

import json
import re
import sys
from pathlib import Path

from recipes import finish, query, run, same, start, write

RELEASED = Path(__file__).resolve().parent / "Inputs" / "interface-0.1.0.txt"
COMMANDS = "run check explain exec test bisect list describe schema import new".split()


def fields(value, path):
    """The path and type of each field in a JSON value."""
    if isinstance(value, dict):
        return {name for key, item in value.items() for name in fields(item, f"{path}.{key}")}
    if isinstance(value, list) and value:
        return {name for item in value for name in fields(item, f"{path}[]")}
    return {f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}


start()
names = {f"{command} {flag}" for command in COMMANDS
         for flag in re.findall(r"(?m)(?:^ +|,)(--?[A-Za-z][\w-]*)", run(command, "--help"))}

for name in ("cleanup", "bufferize", "llvm", "cpu", "gradient", "batched"):
    names |= {f"recipe {name} {param['name']}" for param in query("describe", name)["params"]}
    names.add(f"recipe {name}")
for name in """batch cpu-expand-math cpu-fuse cpu-reuse-buffers cpu-tile-contractions
        cpu-vectorize deallocate decompose-composite-ops differentiate enzyme enzyme-batch
        expand-strided-copies inline-alloca-scopes inline-flow-dispatches
        iree-preprocessing-rematerialize-parallel-ops prepare-bufferization prepare-exports
        rematerialize""".split():
    names |= {f"pass {name} {option['name']}: {option['type']}"
              for option in query("describe", name)["options"]}
    names.add(f"pass {name}")

write("r.yaml", "pipeline: [{stage: s, steps: [cse, cse]}, lower-to: llvm]\n"
      "tests: [{name: t, input: in.mlir, expect: {ops: {arith: 0}}}]")
run("r.yaml", "in.mlir", "--report", "run.json")
run("test", "r.yaml", "--report", "test.json")
for name, value in [("run", json.loads(Path("run.json").read_text())),
                    ("test", json.loads(Path("test.json").read_text())),
                    ("check", query("check", "r.yaml")),
                    ("explain", query("explain", "r.yaml", "in.mlir")),
                    ("exec", query("exec", "r.yaml", "in.mlir", "--arg=2")),
                    ("list", query("list")),
                    ("describe", {**query("describe", "canonicalize"), "contract": None})]:
    names |= fields(value, f"json {name}")

if sys.argv[1:]:
    print(*sorted(names), sep="\n")
else:
    released = set(RELEASED.read_text().splitlines())
    same(len(released) > 300, True, "the number of released names")
    same(sorted(released - names), [], "released names that are gone")
finish()
