# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Discovery, selection, isolation, golden updates, reports and baselines."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

from driver import PROGRAM

EMPTY = "func.func @main() { return }"
HANG = """func.func @main() {
  cf.br ^again
^again:
  cf.br ^again
}"""
# Upstream's optimize-allocation-liveness crashes on a handle that outlives its free.
STALE_HANDLE = """func.func @main(%c: i1, %other: memref<f32>) -> f32 {
  cf.cond_br %c, ^scratch, ^exit(%other : memref<f32>)
^scratch:
  %cell = memref.alloc() : memref<f32>
  memref.dealloc %cell : memref<f32>
  cf.br ^exit(%cell : memref<f32>)
^exit(%handle: memref<f32>):
  %x = memref.load %handle[] : memref<f32>
  return %x : f32
}"""
ABORT = """func.func @main(%c: i1) {
  cf.assert %c, "<\\01 & gone>"
  return
}"""


def write(path, tests, pipeline=("cse",)):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps({"pipeline": pipeline, "tests": tests}))


def passing(name, ir=EMPTY):
    return {"name": name, "ir": ir, "expect": {"ops": {"func.func": 1}}}


def run(status, *arguments):
    process = subprocess.run([PROGRAM, "test", *arguments], text=True, timeout=60,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert process.returncode == status, (arguments, process.returncode, process.stdout)
    return process.stdout


def verdicts(output):
    return [line for line in output.splitlines() if line.startswith(("PASS", "FAIL"))]


def test_discovery_and_selection():
    write("all/b.yaml", [passing("one"), passing("two")])
    write("all/a/deep.yml", [passing("three")])
    write("all/c.json", [{"name": "glob", "input": "**/*.mlir", "expect": {"ops": {"func": 2}}}])
    Path("all/data.yaml").write_text("cse: {needs: []}")
    for name in ("all/top.mlir", "all/a/deep.mlir"):
        Path(name).write_text(EMPTY)

    expected = ["PASS all/a/deep.yml: three", "PASS all/b.yaml: one", "PASS all/b.yaml: two",
                "PASS all/c.json: glob [a/deep.mlir]", "PASS all/c.json: glob [top.mlir]"]
    assert run(0, "all", "all/b.yaml").splitlines() == expected + ["5 passed, 0 failed"]
    assert verdicts(run(0, "all", "--filter", "tw")) == [expected[2]]
    shards = [verdicts(run(0, "all", "--shard", f"{i}/7")) for i in range(1, 8)]
    assert sorted(sum(shards, [])) == expected

    write("none/recipe.yaml", [])
    assert "no tests" in run(1, "none")
    assert "has no tests" in run(1, "all", "none/recipe.yaml")
    assert "no test's name contains 'four'" in run(1, "all", "--filter", "four")
    assert "cannot read 'absent'" in run(1, "absent")
    for shard in ("0/2", "3/2", "1"):
        assert "--shard" in run(2, "all", "--shard", shard)


def test_isolation_and_junit():
    write("mixed.yaml", [
        {"name": "hangs", "ir": HANG, "expect": {"run": {}}},
        {"name": "aborts", "ir": ABORT, "expect": {"run": {"args": [False]}}},
        passing('"quoted" <name>')])
    output = run(1, "mixed.yaml", "-j", "3", "--timeout", "3", "--junit", "junit.xml")
    assert [line[:4] for line in verdicts(output)] == ["FAIL", "FAIL", "PASS"]
    assert "timed out after 3 s while calling @main" in output
    assert "@main crashed (Aborted)" in output
    assert output.endswith("\n1 passed, 2 failed\n")

    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("name", "tests", "failures")] == ["mixed.yaml", "3", "2"]
    assert [case.get("name") for case in suite] == ["hangs", "aborts", '"quoted" <name>']
    assert "<? & gone>" in suite[1].find("failure").text and len(suite[2]) == 0


def test_pass_crash():
    Path("stale.mlir").write_text(STALE_HANDLE)
    write("crash.yaml", [{"name": "crashes", "input": "stale.mlir", "expect": {"error": "crash"}},
                         passing("survives")], ["optimize-allocation-liveness"])
    output = run(1, "crash.yaml")
    assert verdicts(output) == ["FAIL crash.yaml: crashes", "PASS crash.yaml: survives"]
    assert "in step 1 (optimize-allocation-liveness) at crash.yaml:1" in output
    assert "alone: pipeline-run crash.yaml stale.mlir" in output


def test_private_entry():
    """Calling it needs it public, but the output is still that of the input as written."""
    write("private.yaml", [{"name": "p", "ir": EMPTY.replace("@", "private @"),
                            "expect": {"ops": {"func": 0}, "run": {"results": []}}}],
          ["symbol-dce"])
    run(0, "private.yaml")


def test_interruption_leaves_nothing():
    def living(group):
        stats = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            try:
                stats.append(path.read_text().rsplit(")", 1)[1].split())
            except OSError:
                pass
        return sum(state != "Z" and int(pgid) == group for state, _, pgid, *_ in stats)

    def wait_for(count, group):
        deadline = time.monotonic() + 30
        while living(group) != count:
            assert time.monotonic() < deadline, f"{living(group)} processes, not {count}"
            time.sleep(0.02)

    write("hang.yaml", [{"name": "hangs", "ir": HANG, "expect": {"run": {}}}])
    for interruption in (signal.SIGINT, signal.SIGKILL):
        process = subprocess.Popen([PROGRAM, "test", "hang.yaml", "--junit", "partial.xml"],
                                   start_new_session=True,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        wait_for(3, process.pid)  # The runner, the test and the call.
        os.kill(process.pid, interruption)
        assert process.wait(timeout=30) != 0
        wait_for(0, process.pid)
        assert not list(Path().glob("partial*"))


def test_golden_update():
    write("golden.yaml", [{"name": "g", "ir": EMPTY, "expect": {"golden": "gold/out.mlir"}}])
    assert "add --update" in run(1, "golden.yaml")
    assert "updated gold/out.mlir" in run(0, "golden.yaml", "--update")
    assert "updated" not in run(0, "golden.yaml", "--update")
    run(0, "golden.yaml")
    accepted = Path("gold/out.mlir").read_text()
    assert "func.func @main" in accepted

    write("golden.yaml", [{"name": "g", "ir": "not IR", "expect": {"golden": "gold/out.mlir"}}])
    run(1, "golden.yaml", "--update")
    assert Path("gold/out.mlir").read_text() == accepted

    write("golden.yaml", [{"name": name, "ir": ir, "expect": {"golden": "gold/out.mlir"}}
                          for name, ir in [("a", EMPTY), ("b", HANG)]])
    assert "another test has a different output" in run(1, "golden.yaml", "--update")


def test_reports_replace_no_file_of_a_test():
    Path("kept.mlir").write_text(EMPTY)
    write("kept.yaml", [{"name": "k", "input": "kept.mlir", "expect": {"ops": {"func": 2}}}])
    for flag, path in [("--junit", "kept.yaml"), ("--report", "kept.mlir")]:
        assert "would replace" in run(2, "kept.yaml", flag, path)
    assert "two outputs" in run(2, "kept.yaml", "--junit=both", "--report=both")
    run(0, "kept.yaml", "--report=rolling.json")
    run(0, "kept.yaml", "--report=rolling.json", "--baseline=rolling.json", "--max-slowdown=1e6")


def test_baseline():
    # Enough work that the step takes many times the allowance for noise.
    chain = "\n".join(f"%v{i + 1} = arith.addi %v{i}, %v0 : i32" for i in range(30000))
    Path("long.mlir").write_text(
        f"func.func @f(%v0: i32) -> i32 {{\n{chain}\nreturn %v30000 : i32}}")
    write("timed.yaml", [{"name": "long", "input": "long.mlir", "expect": {"ops": {"func": 2}}},
                         passing("short")], ["sccp"])
    run(0, "timed.yaml", "--report", "report.json")
    report = json.loads(Path("report.json").read_text())
    subprocess.run([PROGRAM, "timed.yaml", "long.mlir", "--report", "run.json", "-o", os.devnull],
                   check=True)
    run_report = json.loads(Path("run.json").read_text())

    def against(status, baseline, tests, milliseconds):
        for test in tests:
            test["steps"][0].update(wall_ms=milliseconds, cpu_ms=milliseconds)
        Path("baseline.json").write_text(json.dumps(baseline))
        return run(status, "timed.yaml", "--baseline", "baseline.json", "--max-slowdown", "1.2")

    for baseline, tests in [(report, report["tests"]), (run_report, [run_report])]:
        against(0, baseline, tests, 1e6)
        output = against(1, baseline, tests, 1e-6)
        assert verdicts(output) == ["FAIL timed.yaml: long", "PASS timed.yaml: short"]
        assert "step 1 (sccp) is slower than its baseline" in output
    assert "has times for none" in against(1, {"tests": []}, [], 0)
    assert "is not a report" in against(1, [], [], 0)


for name, test in list(globals().items()):
    if name.startswith("test_"):
        test()
