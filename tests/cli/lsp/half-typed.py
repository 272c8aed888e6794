# RUN: %python %s %root
"""The server knows what belongs at the cursor, however unfinished the text is."""

import random
import sys
from pathlib import Path

from language_client import Client
from recipes import finish, run, same, start, write

start()
write("parts/tile.yaml", "params: {size: 4, mode: {default: a, choices: [a, b]}}\npipeline: [cse]")
client = Client(Path("r.yaml"))

PARAMS = "params:\n  fold: true\n  how: {default: arena, choices: [arena, liveness]}\n"
# `|` is the cursor. The first names must be offered, and those after `!` must not.
for text, names in [
    ("|", "pipeline params tests ! cse"),
    ("target: llvm\npi|", "pipeline ! target"),
    ("pipeline:\n  - can|", "canonicalize include stage ! top-down"),
    ("pipeline:\n- cse\n- |", "sccp"),
    ("pipeline: [cse, can|", "canonicalize"),
    ("pipeline: [canonicalize: {top-down: true}, |]", "cse ! top-down"),
    ("pipeline:\n  - stage: a\n    |", "steps when ! include cse"),
    ("pipeline:\n  - cse:\n    |", "when anchor ! include sccp"),
    ("pipeline:\n  - fixpoint:\n      - pass: |", "cse ! include"),
    ("pipeline:\n  - canonicalize: {|", "top-down ! cse"),
    ("pipeline:\n  - canonicalize:\n      to|", "top-down ! cse"),
    ("pipeline:\n  - canonicalize:\n      top-down: true\n      |", "max-iterations ! top-down"),
    ("pipeline:\n  - pass: canonicalize\n    options: {region-simplify: |}", "aggressive"),
    ("pipeline:\n  - canonicalize: {top-down: |", "true false ! top-down"),
    ('pipeline: "func.func(cse, |', "sccp ! include"),
    ("pipeline:\n  - func.func(canonicalize{top-down=false |", "max-iterations ! cse"),
    ("pipeline: >\n  cse,\n  canonicalize{region-simplify=|", "normal"),
    ("pipeline:\n  - include: |", "cleanup parts/ ! cse"),
    ("pipeline:\n  - include: parts/|", "parts/tile.yaml"),
    ("pipeline:\n  - include: parts/tile.yaml\n    with: {|", "size mode"),
    ("pipeline:\n  - include: llvm\n    with:\n      strategy: |", "arena"),
    ("pipeline:\n  - lower-to: |", "llvm linalg ! cse"),
    ("pipeline:\n  - require: {none: [scf, |", "linalg tensors"),
    ("pipeline:\n  - {pass: cse, when: {|", "has"),
    (PARAMS + "pipeline:\n  - deallocate: {strategy: $|", "how fold ! arena"),
    (PARAMS + 'pipeline:\n  - print-ir: {label: "a ${|', "how target.cpu"),
    (PARAMS + "tests:\n  - name: a\n    matrix: {how: [|", "arena liveness"),
    (PARAMS + "tests:\n  - with: {|", "how fold"),
    ("tests:\n  - expect:\n      run: {|", "args results"),
    ("tests:\n  - ir: >\n      a: b\n      |", "! cse name"),
    ("contracts:\n  cse: {|", "removes creates"),
    ('{\n"pipeline": [\n{"canonicalize": {"|', "top-down"),
    ("pipeline:\n  - cse  # can|", "! canonicalize"),
    # What is left open above does not matter.
    ('name: "a\npipeline:\n  - inline: {max-iterations: [\n  - canonicalize: {|', "top-down"),
]:
    before, _, after = text.partition("|")
    client.edit(before + after)
    offered = {item["label"] for item in client.ask("completion", before)["items"]}
    wanted, _, unwanted = names.partition("!")
    same((set(wanted.split()) - offered, set(unwanted.split()) & offered), (set(), set()), text)

# Every state on the way to a recipe, and some that no one would type.
recipe = (Path(sys.argv[1]) / "recipes/examples/per-example-gradients.yaml").read_text()
generator = random.Random(1)
for _ in range(150):
    cut = generator.randrange(len(recipe))
    before = recipe[:cut] + generator.choice(["", "", "[", "{", "}", '"', ": ", "$", "\n- ", "🙂"])
    client.edit(before + generator.choice(["", recipe[cut:]]))
    for method in ("completion", "hover", "definition", "codeAction", "inlayHint"):
        client.ask(method, before)


def findings(text):
    return [(found["range"]["start"]["line"], found["severity"], found["message"].split("\n")[0])
            for found in client.edit(text)]


write("parts/bad.yaml", "pipeline: [csee]")
same(findings("pipeline:\n  - cse\n  - include: parts/bad.yaml"),
     [(2, 1, "bad.yaml:1: unknown pass 'csee'")], "a finding in an included recipe")
same(findings("# pipeline-run: input=absent.mlir\npipeline: []")[0][:2], (0, 1), "no input")
NEEDS_VALUE = "params:\n  how: {description: x}\npipeline: [deallocate: {strategy: $how}]\n"
same([found[:2] for found in findings(NEEDS_VALUE)], [(1, 3)], "an unset parameter")
same(findings(NEEDS_VALUE + "# pipeline-run: set=how=arena"), [], "a parameter set by a comment")

# No pass runs, not even one that would write a file.
same(findings("# pipeline-run: input=in.mlir\npipeline: ['snapshot-op-locations{filename=x}']"), [],
     "a pass with host access")
same(Path("x").exists(), False, "its file")
same(client.close(), 0, "the exit status")
run("lsp", status=1)

# The passes are those of the tool that runs the step.
client = Client(Path("r.yaml"), "--tool", "fir=fir-opt-22")
IN_TOOL = "pipeline:\n  - tool: fir\n    steps:\n      - cfg-con"
for text, has_it in (IN_TOOL, True), ("pipeline:\n  - cfg-con", False):
    client.edit(text)
    labels = [item["label"] for item in client.ask("completion", text)["items"]]
    same("cfg-conversion" in labels, has_it, text)
same([found[1] for found in findings(IN_TOOL + "version")], [3], "only a remark on a tool's pass")
same(client.close(), 0, "the exit status")

finish()
