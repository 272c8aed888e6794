# RUN: %python %s %root
"""`list`, `describe`, `explain`, `new` and `schema`."""

import json
import sys
from pathlib import Path

import jsonschema
import yaml

from files import matches
from recipes import finish, query, run, same, start, write

start()

recipes = {entry["name"] for entry in query("list", "recipes")}
same(recipes, {"cleanup", "bufferize", "llvm", "cpu", "gradient", "batched"}, "list recipes")
for name in recipes:
    same(query("describe", name)["kind"], "recipe", name)
same(run("list", "passes", "--grep", "COMMON sub").split()[:1], ["cse"], "--grep")
same("function (must be set)" in run("describe", "gradient"), True, "describe gradient")
run("describe", "canonicalise", status=2, says=("did you mean 'canonicalize'",))
run("describe", "absent.yaml", status=1, says=("cannot read",))
run("describe", "lower-to", status=2, says=("a kind of step",))
same("--grep" in run("help", "list"), True, "help")

options = {option["name"]: option for option in query("describe", "canonicalize")["options"]}
same([options["max-iterations"][key] for key in ("type", "default")], ["integer", 10], "integer")
same(options["region-simplify"]["choices"], ["disabled", "normal", "aggressive"], "choices")
same(query("describe", "llvm-use-default-visibility")["options"][0]["default"], None, "no default")
same(options["region-simplify"]["default"], "normal", "a choice's default")
same("anchor: func.func" in run("describe", "affine-loop-tile"), True, "anchor")

plan = query("explain", write("r.yaml", "pipeline: [sccp, {stage: s, steps: [include: cleanup]}]"))
same([(step["number"], step["name"]) for step in plan["steps"]],
     [(1, "sccp"), (2, "safe-canonicalize"), (3, "safe-cse")], "explain")
same("convert-" in run("explain", "llvm", "in.mlir"), True, "what lower-to picks")

run("new", "my recipe.yaml")
same("llvm.func @main" in run("my recipe.yaml", "in.mlir", "--strict"), True, "the starter")
same(run("test", "my recipe.yaml").splitlines()[-1:], ["1 passed, 0 failed"], "its test")
run("new", "starter.json")
same(json.loads(Path("starter.json").read_text()),
     yaml.safe_load(Path("my recipe.yaml").read_text()), "the starter as JSON")
same(run("test", "starter.json").splitlines()[-1:], ["1 passed, 0 failed"], "its test")
run("new", "r.yaml", status=1, says=("already exists",))

# The schema holds the options and defaults of every pass.
schema = json.loads(run("schema"))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
same(set(schema["definitions"]["options"]["properties"]),
     {entry["name"] for entry in query("list", "passes")}, "the schema's passes")

folder = Path(sys.argv[1]) / "recipes"
for path in [*matches(folder, "*.yaml"), *matches(folder, "examples/*.yaml"),
             *matches(folder, "lowering/*.yaml"), *matches(folder, "regression/*.yaml"),
             Path("my recipe.yaml")]:
    if "--tool" in path.read_text():
        continue  # It has the schema of that tool.
    errors = validator.iter_errors(yaml.safe_load(path.read_text()))
    same([(list(error.path), error.message) for error in errors], [], path)

# The schema and the program agree.
for valid, steps in [
    (True, ["cse", "cse:", "func.func(cse)", "canonicalize: {top-down: yes, max-iterations: '3'}",
            "{pass: canonicalize, options: {region-simplify: normal}, anchor: func.func}",
            "{cse: , when: {has: [scf]}}", "affine-loop-tile: {tile-sizes: [4, 8]}",
            "deallocate: {effects: {dev.a: [read]}}", "{fixpoint: [cse], max: 2}",
            "{include: llvm, with: {strategy: arena}}", "require: {none: scf}", "lower-to: llvm"]),
    (False, ["cs", "cs:", "cse: {a: 1}", "canonicalize: {top-down: 3}", "{cse: , sccp: }",
             "{pass: canonicalize, options: {region-simplify: wild}}", "{pass: cs}",
             "affine-loop-tile: {tile-sizes: [0]}", "{fixpoint: [cse], max: 0}", "stage: a",
             "{stage: a, steps: [cs]}", "include: nope", "require: {}", "lower-to: c",
             "{when: true, unless: false}", "{cse: , sccp: , when: true}", "{cse: , when: 3}"]),
]:
    for step in steps:
        recipe = f"pipeline:\n- {step}"
        same(validator.is_valid(yaml.safe_load(recipe)), valid, recipe)
        run("explain", write("r.yaml", recipe), status=0 if valid else 2, case=recipe)

finish()
