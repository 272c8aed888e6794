# RUN: %python %s
"""Each mistake in a recipe is reported with its place and remedy, and nothing runs."""

import json

from recipes import finish, query, refused, run, same, start, write

start()

for recipe, *says in [
    ("- cse", "1:1: error: a recipe must be a map", "under 'pipeline:'"),
    ("name: x", "has no steps", "pipeline: []"),
    ("pipline: [cse]", "1:1: error: unknown key 'pipline'", "did you mean 'pipeline'"),
    ("version: 2\npipeline: [new]", "1:10: error: this recipe is version 2", "upgrade"),
    ("version: one\npipeline: []", "'version' must be 1"),
    ("name: [a]\npipeline: []", "1:7: error: 'name' must be"),
    ("params: [a]\npipeline: []", "1:9: error: 'params' must be"),
    ("params: {1a: 1}\npipeline: []", "1:10: error: '1a' cannot name a parameter"),
    ("params: {a: {b: 1}}\npipeline: []", "1:14: error: unknown key 'b'", "{default: {...}}"),
    ("params: {a: {description: Why}}\npipeline: []", "1:10: error", "Why", "--set a=VALUE"),
    ("params: {a: {default: 1, choices: []}}\npipeline: []", "at least one value"),
    ("params: {a: {default: slw, choices: [slow]}}\npipeline: []", "did you mean 'slow'"),
    ("params: {a: $b, b: 1}\npipeline: []", "1:13: error: unknown parameter 'b'"),
    ("params: {a: [1]}\npipeline: [print-ir: {label: x$a}]", "used inside text"),
    ("params: {size: 1}\npipeline: [print-ir: {label: $sise}]", "2:30:", "did you mean 'size'"),
    ("params: {a: x}\npipeline: [canonicalize: {top-down: $a}]", "1:13: error", "2:37: note"),
    ("params: {a: 'cse,sccp'}\npipeline: [$a]", "unknown pass 'cse,sccp'"),
    ("params: {a: 1 top-down=0}\npipeline: canonicalize{max-iterations=$a}", "an integer"),
    ("params: {a: }\npipeline: [$a]", "2:12: error: this must be a name, but $a is null"),
    ("target: lvm\npipeline: []", "1:9: error: there is no dialect 'lvm'", "did you mean 'llvm'"),
    ("contracts: {a: {need: [b]}}\npipeline: []", "1:17: error", "did you mean 'needs'"),
    ("contracts: {cse: {creates: cf.<}, sccp: {rejects: cf}}\npipeline: [cse, sccp]",
     "cannot handle"),
    ("pipeline: {cse: }", "put '- ' before each step"),
    ("pipeline:\n  -cse\n  -sccp", "2:3: error", "space after the '-'"),
    ("pipeline: &a [*a]", "inside its own anchor"),
    ("pipeline: [{<<: 1}]", "merges only maps"),
]:
    refused(recipe, *says)

# These stand on line 2, from column 5.
for step, *says in [
    ("canonicalise", "r.yaml:2:5: error: unknown pass", "  - canonicalise\n    ^\n",
     "did you mean 'canonicalize'"),
    ("scf-to-cf", "did you mean 'convert-scf-to-cf'"),
    ("buffer-deallocation", "2:5: error: pass 'buffer-deallocation' no longer exists", "note:"),
    ("bufferize", "include: bufferize"),
    ("func.func", "that is an op"),
    ("", "this step is empty"),
    ("''", "2:5: error: this step is empty"),
    ("[cse]", "2:5: error: a step cannot be a list"),
    ("when: true", "does not say what to do"),
    ("inclde: cleanup", "did you mean 'include'"),
    ("{cse: , sccp: }", "2:13: error: unknown key 'sccp'", "put '- ' before it"),
    ("{cse: , options: {}}", "'pass: cse'"),
    ("{pass: 'cse,sccp', options: {a: 1}}", "bare name of one pass"),
    ("cse: {a: 1}", "2:11: error: 'cse' has no option 'a'", "it takes no options"),
    ("cse: {when: true}", "belongs beside"),
    ("canonicalize: 3", "2:19: error: the options of 'canonicalize'"),
    ("canonicalize: {topdown: true}", "did you mean 'top-down'"),
    ("canonicalize: {top-down=true}", "YAML writes 'name: value'"),
    ("canonicalize: {top-down: maybe}", "2:30: error", "true or false"),
    ("canonicalize: {max-iterations: 1.5}", "an integer, not 1.5"),
    ("canonicalize: {max-iterations: [1]}", "2:36: error"),
    ("canonicalize: {region-simplify: agressive}", "did you mean 'aggressive'"),
    ("affine-loop-tile: {tile-sizes: [4, 0]}", "2:40: error", "at least 1"),
    ("affine-loop-tile: {tile-sizes: '4,8'}", "write a YAML list"),
    ("one-shot-bufferize: {analysis-heuristic: topdown}", "did you mean 'top-down'"),
    ("one-shot-bufferize: {dialect-filter: [tensr]}", "did you mean 'tensor'"),
    ("composite-fixed-point-pass: {pipeline: nope}", "not a valid pipeline", "'nope'"),
    ("print-ir: {label: 5$}", "write '$$'"),
    ("print-ir: {label: ${a}}", "quote this"),
    ("print-ir: {label: [${a}]}", "quote this"),
    ("print-ir:\n      label: dense<1> : tensor<i32>", "quote this"),
    ("print-ir: {label: dense<1> : tensor<i32>}", "quote this"),
    ("canonicalize{top-down=true,max-iterations=2}", "2:32: error", "spaces, not commas"),
    ("canonicalize{top-down top-down}", "2:27: error", "given twice"),
    ("canonicalize{top-down = true}", "without spaces"),
    ("canonicalize{top-down", "2:17: error: this '{' is not closed"),
    ("canonicalize(top-down)", "braces, not parentheses"),
    ("affine-loop-tile{tile-sizes=[4,8]}", "write tile-sizes=4,8"),
    ("func.func(cse", "2:14: error: this '(' is not closed"),
    ("cse)", "2:8: error: this ')' closes nothing"),
    ("cse sccp", "2:9: error: expected ','"),
    ("cse,,sccp", "2:9: error: expected the name"),
    ("'func.func(cse, scp)'", "2:21: error: unknown pass 'scp'"),
    ("func.fnc(cse)", "did you mean 'func.func'"),
    ("scf.for(cse)", "not isolated from above"),
    ("func.func(convert-func-to-llvm)", "runs on builtin.module", "move it out"),
    ("func.func(symbol-dce)", "needs a symbol table"),
    ("{anchor: func.func, steps: [lower-to: llvm]}", "whole module"),
    ("stage: a", "has no 'steps'"),
    ("stage: a\n    steps:\n  - cse", "2:5: error: this 'stage' has no 'steps'", "indented"),
    ("fixpoint:\n  - cse", "2:5: error: this 'fixpoint' has no steps", "indented"),
    ("{stage: a, step: [cse]}", "did you mean 'steps'"),
    ("{pass: cse, when: perhaps}", "2:23: error: 'when' must be true, false or"),
    ("{pass: cse, when: }", "'when' must be true, false or"),
    ("{pass: cse, when: {have: scf}}", "did you mean 'has'"),
    ("{pass: cse, unless: {has: scf.fr}}", "did you mean 'scf.for'"),
    ("{pass: cs, when: false}", "unknown pass 'cs'"),
    ("{fixpoint: [cse], max: 0}", "2:28: error: 'max' must be"),
    ("require: {}", "asserts nothing"),
    ("require: {non: [scf]}", "did you mean 'none'"),
    ("lower-to: lvm", "2:15: error: 'lower-to' must be"),
    ("include: clenup", "2:14: error", "did you mean 'cleanup'"),
    ("include: rr.yaml", "cannot find 'rr.yaml'", "-I adds a folder"),
    ("include: gradient", "add 'with: {function: VALUE}'"),
    ("{include: llvm, with: {stratgy: arena}}", "did you mean 'strategy'"),
    ("transform: tile.py", "cannot run Python"),
    ("transform: in.mlir", "no transform.named_sequence @__transform_main"),
]:
    refused(f"pipeline:\n  - {step}\n", *says)

refused("colour: red\nparams: {a: {}}\ntarget: lvm\npipeline:\n- cs\n- cse: {a: 1}\n"
        "- include: nope\n- func.func(\n- {stage: a, steps: [scp]}",
        *(f"r.yaml:{line}:" for line in (1, 2, 3, 5, 6, 7, 8, 9)))

write("a.yaml", "pipeline: [include: b.yaml]")
write("b.yaml", "pipeline: [cs]")
refused("pipeline: [include: a.yaml]", "b.yaml:1:12: error", "a.yaml:1:21: note: included from",
        "r.yaml:1:21: note: included from")

for setting, *says in [("a", "NAME=VALUE"), ("sise=1", "did you mean 'size'"),
                       ("size=[1", "<command line>:1:", "not closed"), ("size=@f", "for text")]:
    refused("params: {size: 1}\npipeline: []", *says, flags=("--set", setting))

# Wrong flags hide no error in the recipe, and cause no further ones.
write("r.yaml", "params: {size: {}}\npipeline: [cs, canonicalize: {max-iterations: $size}]")
for flags, text in [(["--set=size=[1"], "invalid YAML"), (["--set=size"], "NAME=VALUE"),
                    (["--set=size=1", "--triple=nope"], "no back end")]:
    found = json.loads(run("check", "r.yaml", "--format=json", *flags, status=2))["diagnostics"]
    same([text in found[0]["message"], *(error["message"] for error in found[1:])],
         [True, "unknown pass 'cs'"], flags)

# A wrong name in a contract is a warning, unless the dialect may just not be loaded.
NO_DIALECT, NO_OP = "there is no dialect 'tensr'", "'scf.fro' is not a registered op"
for name, flags, warnings in [("cse", [], [NO_DIALECT, NO_OP]), ("my-pass", [], [NO_OP]),
                              ("cse", ["--allow-unregistered-dialect"], [NO_OP])]:
    write("r.yaml", f"pipeline: [sccp]\ncontracts:\n  {name}:\n"
          "    removes: [tensr, tensors, linalg on buffers, cf.<loop>]\n"
          "    cases: [{has: scf.for, may-create: scf.fro}]")
    same([(found["severity"], found["message"])
          for found in query("check", "r.yaml", *flags)["diagnostics"]],
         [("warning", text) for text in warnings], (name, flags))
    run("r.yaml", "in.mlir", *flags, says=("r.yaml:5:40: warning", "did you mean 'scf.for'"))

for text, notes in [("pipeline: [cse]\ncontracts: {canonicalise: {}}", ["'canonicalize'"]),
                    ("pipeline: [rematerialize: {within: [scf.foral]}]", ["'scf.forall'"]),
                    ("pipeline: [rematerialize: {within: [scf.for, mine.kernel]}]", [])]:
    run("check", "--strict", write("r.yaml", text), status=2 if notes else 0, says=tuple(notes))

run(write("r.yaml", "pipeline: [{anchor: func.func, steps: [require: {some: func.func}]}]"),
    "in.mlir", says=("warning: 'require' works on the whole module",))

for step, why in [("fixpoint: [cse]", "fixpoint"), ("require: {none: scf}", "assertion"),
                  ("lower-to: llvm", "give an INPUT"), ("{cse: , when: {has: scf}}", "condition")]:
    run("explain", "--pipeline", write("r.yaml", f"pipeline:\n- sccp\n- {step}"), status=2,
        says=("r.yaml:3:", "cannot express step 2", why))

finish()
