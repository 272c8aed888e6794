# RUN: %python %s
"""A tool's passes, options and anchors come from the tool, and are asked for once."""

import json
import os

import jsonschema
import yaml

from recipes import expands, finish, query, refused, run, same, start, write
from tools import FIR_OPT, FORTRAN_RECIPE, forget_tools, starts, wrap

start()
forget_tools()
FIR, OLD = ("--tool", FIR_OPT), ("--tool", "mlir-opt-16")

names = {entry["name"]: entry["kind"] for entry in query("list", "passes", *OLD)}
same((names["linalg-bufferize"], names["sparse-compiler"]), ("pass", "pipeline"), "kinds")
same(names.keys() & {"deallocate", "mlir-timing", "tile-size"}, set(), "no passes of the tool")

described = query("describe", "add-debug-info", *FIR)
same({option["name"]: (option["type"], option.get("choices")) for option in described["options"]},
     {"debug-level": ("choice", ["Full", "LineTablesOnly", "None"]),
      "dwarf-version": ("integer", None), "file-name": ("string", None),
      "is-optimized": ("boolean", None), "split-dwarf-file": ("string", None)}, "options")
same(query("describe", "affine-loop-tile", *OLD)["anchor"], "func.func", "an anchor")
schema = jsonschema.Draft7Validator(json.loads(run("schema", *FIR)))
same([schema.is_valid(yaml.safe_load(recipe)) for recipe in (
    FORTRAN_RECIPE.read_text(), "pipeline: [{tool: t, steps: [cse]}]", "pipeline: [deallocate]")],
    [True, True, False], "the schema")
same(run("import", *FIR, "fir-opt x.fir --cfg-conversion=set-nsw --cg-rewrite").split(),
     "pipeline: - cfg-conversion: set-nsw: true - cg-rewrite".split(), "import")
same("# Not a pass" in run("import", *FIR, "fir-opt x.fir --force-mlir-complex --cse"), True,
     "a flag of the tool")
expands("pipeline: [affine-loop-tile: {tile-sizes: [4, 8]}, tosa-to-linalg, cse]",
        "func.func(affine-loop-tile{tile-sizes=4,8}),any(tosa-to-linalg),cse", *OLD)

refused("pipeline: [cg-rewrit]", "r.yaml:1:12", "did you mean 'cg-rewrite'?", flags=FIR)
refused("pipeline: [cfg-conversion: {set-nsv: true}]", "did you mean 'set-nsw'?", flags=FIR)
refused("pipeline: [add-debug-info: {debug-level: Ful}]", "did you mean 'Full'?", flags=FIR)
refused("pipeline: [add-debug-info: {dwarf-version: x}]", "must be an integer", flags=FIR)
refused("pipeline: [deallocate]", "'tool: pipeline-run'", flags=FIR)
refused("pipeline: ['func.func(cg-rewrite)']", "runs on builtin.module", flags=FIR)
refused("pipeline: [cse]\ntarget: [hlfirr]", "did you mean 'hlfir'?", flags=FIR)
refused("pipeline: [snapshot-op-locations]", "--allow-host-access", flags=FIR)
refused("pipeline: [add-debug-info: {file-name: 'a},cse,x{'}]",
        "cannot carry this value of option 'file-name'", flags=FIR)
refused("pipeline: [canonicalize: {disable-patterns: ['a b']}]", "option 'disable-patterns'",
        flags=OLD)

# Our contracts describe MLIR 22, so what is an error there is a warning in another version.
write("tensors.mlir", "func.func @f(%t: tensor<4xf32>, %i: index) -> f32 {\n"
      "%x = tensor.extract %t[%i] : tensor<4xf32>\nreturn %x : f32\n}")
write("short.yaml", "pipeline: [convert-arith-to-llvm]\ntarget: llvm")
run("check", "short.yaml", "tensors.mlir", "--tool", "mlir-opt", status=2, says=("error:",))
run("check", "short.yaml", "tensors.mlir", *OLD, says=("warning:",))

# A recipe alone starts no program, whatever it calls the tool.
spy = wrap("spy", "mlir-opt-16")
refused(f"pipeline: [{{tool: {spy}, steps: [cse]}}]", "r.yaml:1:19", "starts no program")
refused("pipeline: [{tool: fri, steps: [cse]}]", "did you mean 'fir'?",
        flags=("--tool", f"fir={FIR_OPT}"))
same(starts("spy"), [], "starts without --tool")

write("r.yaml", "pipeline: [cse, affine-loop-tile, canonicalize]")
for asks in (True, False):
    run("check", "r.yaml", "--tool", spy)
    same(bool(starts("spy")), asks, "whether the tool is asked")
wrap("spy", FIR_OPT)
run("describe", "cg-rewrite", "--tool", spy)
for name in os.listdir("remembered/pipeline-run/tools"):
    write(f"remembered/pipeline-run/tools/{name}", "{")
run("describe", "cg-rewrite", "--tool", spy)

for flags, message in [(("--tool", "a", "--tool", "b"), "given twice"),
                       (("--tool-arg", "--x"), "is for no tool"),
                       (("--tool", "x="), "names no program")]:
    run("check", "r.yaml", *flags, status=2, says=(message,))
finish()
