# RUN: %python %s
"""Files as people save them give the clean file's result, or a message that names the cause."""

import json
import os
import signal
import subprocess
from pathlib import Path

from recipes import INPUT, PROGRAM, expands, finish, refused, run, same, start, write

start()

CLEAN = "# Café\npipeline:\n  - canonicalize:\n      top-down: true\n      max-iterations: 3\n"
OPTIONS = {"top-down": True, "max-iterations": 3}


def encodings(text):
    windows = text.replace("\n", "\r\n")
    yield from (windows, text.replace("\n", "\r"), "\ufeff" + text, text.rstrip())
    for encoding in ("utf-16-le", "utf-16-be"):
        yield ("\ufeff" + windows).encode(encoding)


for recipe in [
    *encodings(CLEAN),
    f"---\n{CLEAN}...\n", f"%YAML 1.2\n---\n{CLEAN}---\n", CLEAN.replace("\n", " \t\n\n"),
    *(CLEAN.replace("true", word) for word in ("True", "yes", "ON", "'true'")),
    *(CLEAN.replace("3", word) for word in ('"3"', "+3", "!!int 3")),
    json.dumps({"pipeline": [{"canonicalize": OPTIONS}]}, indent="\t"),
    "params: {a: {default: &a {top-down: yes, max-iterations: 1}}}\n"
    "pipeline: [canonicalize: {top-down: yes, <<: *a, max-iterations: 3}]",
]:
    expands(recipe, "canonicalize{top-down=true max-iterations=3}")

wanted = run("cleanup", "in.mlir")
for contents in encodings(INPUT):
    same(run("cleanup", write("saved.mlir", contents)), wanted, contents)
CHUNKS = f"{INPUT}// -----\n{INPUT}"
wanted_chunks = run("cleanup", write("saved.mlir", CHUNKS), "--split-input-file")
for contents in encodings(CHUNKS):
    same(run("cleanup", write("saved.mlir", contents), "--split-input-file"), wanted_chunks,
         contents)

# The files of a test.
write("tested.yaml", "pipeline: [include: cleanup]\ntests:\n"
      "- {name: é, input: in.mlir, expect: {golden: golden, filecheck: patterns}}")
PATTERNS = "CHECK: arith.muli\nCHECK-NEXT: arith.addi\n"
write("patterns", PATTERNS)
write("golden", wanted.replace("\n", " \t\n"))
run("test", "tested.yaml", "--report", "baseline.json")
for golden, patterns, baseline in zip(encodings(wanted), encodings(PATTERNS),
                                      encodings(Path("baseline.json").read_text("utf-8"))):
    write("golden", golden)
    write("patterns", patterns)
    run("test", "tested.yaml", "--baseline", write("baseline.json", baseline), "--max-slowdown=1e6",
        case=repr(patterns))

write("mes recettes/déjà vu.yaml", "pipeline: [include: cleanup]")
write("mes recettes/été.yaml", "pipeline: [{stage: étape une, steps: [include: déjà vu.yaml]}]")
same(run("mes recettes/été.yaml", write("à lire.mlir", INPUT), "--to", "étape une"), wanted, "é")

for recipe, *says in [
    ("pipeline:\n\t- cse", "2:1: error", "tab"),
    ("pipeline:\n  - canonicalize:\n  \ttop-down: true", "3:3: error", "tab"),
    ("pipeline:\n  - canonicalize:\n    top-down: true", "3:5: error", "indent it further"),
    ("pipeline:\n  - canonicalize:\n  top-down: true", "r.yaml:3:", "indent"),
    ("pipeline:\n  - canonicalize\n      top-down: true", "r.yaml:3:", "':' after"),
    ("pipeline:\n  - pass: canonicalize\n    options:\n    top-down: true", "indent its keys"),
    ("pipeline:\n  - “cse”", "2:5: error", "curly quote"),
    ("pipeline:\n  - canonicalize{region-simplify=“normal”}", "curly quote"),
    ("pipeline:\n\u00a0\u00a0- cse", "non-breaking space"),
    ("pipeline: [cse]\npipeline: [sccp]", "2:1: error: the key 'pipeline' is repeated", "1:1:"),
    ("pipeline: [cse]\n---\npipeline: [sccp]", "2:1: error: a second YAML document"),
    ("name:\u00a0x\npipeline: [cse]", "non-breaking space"),
    ("```yaml\npipeline: [cse]\n```", "1:1: error", "Markdown fence"),
    ("", "the recipe is empty"),
    ("# Nothing yet.\n", "the recipe is empty"),
    (CLEAN.encode("latin-1"), "1:6: error: this is not UTF-8"),
    (CLEAN.encode("utf-16-le"), "not UTF-8 text", "byte-order mark"),
    (CLEAN.encode("utf-16")[:-1], "not UTF-8 text"),
    ("pipeline: [include: r.yaml]", "include cycle: r.yaml -> r.yaml"),
    ("pipeline: [include: mes recettes/]", "is a folder"),
]:
    refused(recipe, *says)

for flags in ([], ["--split-input-file"]):
    run("cleanup", write("saved.mlir", INPUT.encode("utf-16-be")), *flags, status=1,
        says=("not UTF-8 text",))
run("in.mlir", "r.yaml", status=2, says=("swapped",))
run("in.mlir", "llvm", status=2, says=("swapped",))
run("mes recettes", "in.mlir", status=2, says=("is a folder",))
run("cleanup", "mes recettes", status=1, says=("is a folder",))
run("absent.yaml", "in.mlir", status=1, says=("cannot read 'absent.yaml'",))
run("cleanup", "in.mlir", "-o", "/dev/full", status=1, says=("No space left",))

for command in (["cleanup", "in.mlir"], ["list"]):
    reader, writer = os.pipe()
    os.close(reader)
    process = subprocess.run([PROGRAM, *command], stdout=writer, stderr=subprocess.PIPE)
    same((process.returncode, process.stderr), (-signal.SIGPIPE, b""), "a closed pipe")

finish()
