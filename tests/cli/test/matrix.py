# RUN: %python %s %llvm_libs
# END.
"""`matrix`, and the keys with which a test does what a lit test would."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from recipes import INPUT, finish, run, same, start, write

start()

RECIPE = """\
params: {share: false, fold: false, sizes: [], label: x}
pipeline: [{pass: cse, when: $share}, {pass: canonicalize, when: $fold}]
tests:
"""


def verdicts(tests, *flags, status=0, says=()):
    output = run("test", write("r.yaml", RECIPE + tests), *flags, status=status, says=says,
                 case=tests)
    return [line.replace(" r.yaml:", "") for line in output.splitlines()
            if line.startswith(("PASS", "FAIL"))]


GRID = """\
  - name: one product
    input: in.mlir
    matrix: {share: [false, true], fold: [false, true]}
    expect: {ops: {arith.muli: 1}}
"""
NAMES = [f"one product [share={share}, fold={fold}]"
         for share in ("false", "true") for fold in ("false", "true")]
ALL = [f"{verdict} {name}" for verdict, name in zip(["FAIL", "FAIL", "PASS", "PASS"], NAMES)]
same(verdicts(GRID, "--junit=j.xml", "--report=base.json", "--set=share=true", status=1), ALL,
     "each combination is a test, whatever --set says")
same([case.get("name") for case in ElementTree.parse("j.xml").iter("testcase")], NAMES, "JUnit")
same(verdicts(GRID, "--filter", "share=true"), ALL[2:], "--filter")
same(verdicts(GRID, "--shard", "2/2", status=1), ALL[1::2], "--shard")

# A baseline pairs each combination with its own times.
report = json.loads(Path("base.json").read_text())
same([test["name"] for test in report["tests"]], NAMES, "the report")
for step in report["tests"][3]["steps"]:
    step["cpu_ms"] = -1000
write("base.json", json.dumps(report))
same(verdicts(GRID, "--filter=share=true", "--baseline=base.json", "--max-slowdown=1000", status=1),
     [ALL[2], f"FAIL {NAMES[3]}"], "--baseline")

same(verdicts("  - {name: a, input: 'i*.mlir', with: {share: true}, expect: {ops: {arith.muli: 1}},"
              "\n     matrix: {sizes: [[4, 8]], label: [two words]}}"),
     ["PASS a [sizes=[4, 8], label=two words] [in.mlir]"], "lists, `with` and a glob")

GOLDEN = ("  - {name: a, input: in.mlir, matrix: {share: [false, true]},\n"
          "     expect: {golden: '$share.mlir'}}")
verdicts(GOLDEN, "--update")
same([Path(f"{share}.mlir").read_text().count("muli") for share in ("false", "true")], [2, 1],
     "a golden file for each combination")

for keys, text in [
    ("matrix: {}", "is empty"), ("matrix: [a]", "must be a map"),
    ("matrix: {share: true}", "needs a list"), ("matrix: {share: []}", "needs a list"),
    ("matrix: {share: [true, true]}", "lists true twice"),
    ("matrix: {share: [true]}, with: {share: true}", "in both"),
    ("matrix: {%s}" % ", ".join(f"p{i}: [0, 1]" for i in range(70)), "limit of 4,096"),
]:
    verdicts(f"  - {{name: a, input: in.mlir, expect: {{ops: {{func: 2}}}}, {keys}}}", status=2,
             says=("r.yaml:4:", text))
verdicts(GOLDEN.replace("$share", "$fold"), status=2, says=("unknown parameter 'fold'",))
for key in ("matrix: {shar: [true]}", "with: {shar: true}"):
    write("r.yaml", RECIPE + f"  - {{name: a, ir: x, {key}, expect: {{ops: {{func: 2}}}}}}")
    run("check", "r.yaml", status=2, says=("no parameter 'shar'", "did you mean 'share'"))

write("checked.mlir", INPUT + """
// CHECK: func.func @main
// true: arith.muli
// true-NOT: arith.muli
// false-COUNT-2: arith.muli
// NAMED: @[[NAME]]
// UPPER: FUNC.FUNC
""")
for holds, flags in [
    (True, "check-prefixes: [CHECK, $share]"), (True, "check-prefixes: 'CHECK,${share}'"),
    (False, "check-prefixes: [CHECK, ABSENT]"),
    (True, "check-prefixes: [CHECK, ABSENT], allow-unused-prefixes: true"),
    (True, "implicit-check-not: scf.for"), (False, "implicit-check-not: [scf.for, return]"),
    (True, "check-prefixes: NAMED, defines: NAME=main"),
    (False, "check-prefixes: NAMED, defines: NAME=other"),
    (False, "check-prefixes: UPPER"), (True, "check-prefixes: UPPER, ignore-case: true"),
    (False, "match-full-lines: true"),
]:
    verdicts("  - {name: a, input: checked.mlir, matrix: {share: [false, true]},\n"
             f"     expect: {{filecheck: {{file: checked.mlir, {flags}}}}}}}",
             status=int(not holds))
same(verdicts("  - {name: a, input: checked.mlir, matrix: {share: [false, true]},\n"
              "     expect: {filecheck: {file: checked.mlir, check-prefixes: 'true'}}}", status=1),
     ["FAIL a [share=false]", "PASS a [share=true]"], "a prefix selects its own lines")
for patterns, text in [("{check-prefixes: A}", "needs a 'file'"),
                       ("{file: a, check-prefix: A}", "did you mean 'check-prefixes'"),
                       ("{file: a, check-prefixes: 'A:'}", "cannot be a check prefix")]:
    verdicts(f"  - {{name: a, ir: x, expect: {{filecheck: {patterns}}}}}", status=2, says=(text,))

BROKEN = "func.func @f() -> i32 {\n  %s\n  return\n}\n// -----\n// CHECK: muli\n" + INPUT
for comment, status in [("// expected-error@+1 {{has 0 operands}}", 0), ("", 1),
                        ("// expected-error@+1 {{something else}}", 1)]:
    write("broken.mlir", BROKEN.replace("%s\n", comment + "\n", 1))
    verdicts("  - {name: a, input: broken.mlir, split-input-file: true,\n"
             "     expect: {verify-diagnostics: true, filecheck: broken.mlir}}", status=status)

for allowed in ("true", "false"):
    verdicts(f"  - {{name: a, ir: '\"my.op\"() : () -> ()', allow-unregistered-dialect: {allowed},"
             " expect: {ops: {my.op: 1}}}", status=int(allowed == "false"))

for number, status in [(42, 0), (43, 1)]:
    write("prints.mlir", "func.func @main(%x: i32) {\n  vector.print %x : i32\n  return\n}\n"
          f"// CHECK: {number}\n")
    verdicts("  - {name: a, input: prints.mlir, expect: {run: {args: 42, filecheck: prints.mlir}}}",
             f"--shared-libs={sys.argv[1]}/libmlir_c_runner_utils.so", status=status)

finish()
