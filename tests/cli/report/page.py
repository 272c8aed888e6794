# REQUIRES: chromium
# RUN: %python %s %S/Inputs/probe.html
"""The HTML report, as a browser sees it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

from browser import probe
from reporting import PROGRAM, load, run

MARKUP = "</pre></title>' onclick='x' \"><img src=x><script>x</script>&lt;{0}"


def browse(*pages, dark=False):
    query = urlencode([("page", Path(page).resolve().as_uri()) for page in pages])
    return probe(Path(sys.argv[1]), query, dark)


run([{"stage": "tidy", "steps": ["cse", "cse"]}, {"lower-to": "llvm"}],
    "--report=plain.HTM", "--report=plain.json")
assert load("plain.json")["status"] == "ok"

Path("marked.yaml").write_text(json.dumps({"name": MARKUP, "pipeline": [
    {"stage": MARKUP, "steps": ["cse", {"require": {"none": ["arith"]}}, "symbol-dce"]}]}))
Path("<b>.mlir").write_text(PROGRAM.replace("%x :", f"%x {{note = {json.dumps(MARKUP)}}} :"))
assert subprocess.run(["pipeline-run", "marked.yaml", "<b>.mlir",
                       "--report=marked.html"]).returncode == 1

run(["cse"], "--report=unparsed.html", ir="x" * 100_000, status=1)
run(["cse"], "--report=large.html",
    ir="".join(PROGRAM.replace("@f", f"@f{i}") for i in range(4000)))
run(["cse"], "--report=split.html", "--split-input-file",
    ir=PROGRAM + "// -----\n" + PROGRAM.replace("muli", "addi"))
# One long function with no line that stands out, in which every tenth op is dead.
run(["cse"], "--report=long.html", ir="func.func @f(%v0: i32) -> i32 {\n" + "".join(
    f"%v{i + 1} = arith.muli %v{i}, %v0 : i32\n"
    + (f"%dead{i} = arith.subi %v{i}, %v0 : i32\n" if i % 10 == 0 else "")
    for i in range(20_000)) + "return %v20000 : i32\n}")

plain, marked, unparsed, large, split, long = pages = browse(
    "plain.HTM", "marked.html", "unparsed.html", "large.html", "split.html", "long.html")
for page in pages:
    assert not page["overflows"] and not page["brokenLinks"], page["title"]
    assert not {"script", "img", "link"} & set(page["tags"]), page["tags"]
    assert not {"onclick", "src"} & set(page["attributes"]), page["attributes"]

assert plain["status"] == "ok" and not plain["cuts"]
assert {"parse", "tidy", "cse", "lower-to"} <= {bar.split(":")[0] for bar in plain["bars"]}
_, first, second, lower_to, *picks = plain["steps"]
# The subtraction was only renumbered, while the xor has a new operand.
assert first["removed"] == ["-    %1 = arith.muli %arg0, %arg0 : i32",
                            "-    %3 = arith.xori %2, %1 : i32"], first
assert first["added"] == ["+    %2 = arith.xori %1, %0 : i32"], first
assert [step["summary"][-1] for step in (first, second, lower_to)] == [
    "+1 −2", "no change", "changed"]
assert any("llvm.mul" in line for pick in picks for line in pick["added"])
assert plain["dialects"][:3] == [["step", "arith", "builtin", "func", "llvm"],
                                 ["input", "4", "1", "2", ""], ["1 cse", "3", "1", "2", ""]]
assert plain["dialects"][-1][-1] == "5"

assert marked["status"] == "failed" and marked["title"] == f"{MARKUP} on <b>.mlir"
assert any(bar.startswith(MARKUP) for bar in marked["bars"])
assert marked["steps"][1]["summary"][1] == f"cse {MARKUP}"
assert "<img src=x><script>x</script>&lt;{0}" in marked["steps"][1]["removed"][0]
assert "<img src=x><script>x</script>" in marked["diagnostics"][0]
assert marked["steps"][-1]["summary"][-1] == "failed"
assert marked["skipped"] == ["Not run: step 3 (symbol-dce)"]

assert unparsed["status"] == "failed" and "more bytes" in unparsed["diagnostics"][0]

assert "last 2333 top-level symbols" in large["cuts"][0], large["cuts"]
assert large["steps"][1]["summary"][-1] == "+1667 −3334", large["steps"][1]["summary"]
assert large["steps"][1]["notes"][-1].endswith("more changed lines not shown")
assert large["dialects"][-1] == ["1 cse", "12000", "1", "8000"]
assert os.path.getsize("large.html") < 200_000

assert [step["summary"][-1] for step in split["steps"]] == ["", "+1 −2", "", "+1 −2"]
assert long["steps"][1]["summary"][-1] == "+0 −2000", long["steps"][1]["summary"]

[dark] = browse("plain.HTM", dark=True)
(light_text, light_page), (dark_text, dark_page) = plain["colors"], dark["colors"]
assert light_page - light_text > 180 and dark_text - dark_page > 180
