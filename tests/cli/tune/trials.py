# RUN: rm -rf %t && mkdir -p %t/out && cd %t && %python %s
"""Which configuration wins, what becomes of the others, and what is written."""

import json
import os
import signal
import subprocess
from pathlib import Path

import yaml

from tuning import SQUARES, run, tune


def column(report, key):
    return [trial[key] for trial in report["trials"]]


# The default goes first, and so gives the reference.
report = tune("--vary=way", "--max-peak-bytes=1 KiB", "--trial-timeout=1")
assert report["version"] == 1 and report["best"] == {"way": "square"}
assert {trial["params"]["way"]: trial["status"] for trial in report["trials"]} == {
    "square": "ok", "slow": "ok", "hungry": "over-limit", "wrong": "wrong", "aborts": "crashed",
    "hangs": "timeout", "absent": "failed"}, report
square, hungry, *_, slow = report["trials"]
assert square["peak_bytes"] == 64 and hungry["peak_bytes"] > 4096 * 8 and square["compile_ms"] > 0
assert square["trade_off"] and not slow["trade_off"] and not slow["ties_with_best"]

# Equal IR is measured once and ties. A pass that crashes is only a row.
report = tune("--vary=crash", "--vary=idle")
assert column(report, "status") == ["ok", "ok", "crashed", "crashed"], report
first, second = report["trials"][:2]
assert second["same_as"] == 0 and second["ties_with_best"] and second["time_ms"] == first["time_ms"]

# Each batch size has arguments and a reference of its own.
report = tune("--vary=lanes=[1, 512]", "--per=lanes", "--set=note=$5", "-o", "out/tuned.yaml")
assert report["best"] == {"lanes": 512} and column(report, "peak_bytes") == [64, 4096]
assert abs(report["trials"][1]["time_ms_per"] * 512 / report["trials"][1]["time_ms"] - 1) < 0.01
tuned = yaml.safe_load(Path("out/tuned.yaml").read_text())
assert tuned["target"] == "llvm" and not os.path.isabs(tuned["pipeline"][0]["include"])
table = run("--vary=lanes=[1, 512]", "--minimize=peak-bytes", "-o", "tuned.json").stdout
assert table.endswith("\nbest: lanes=1\n") and "4.00 KiB" in table, table
for path, lanes in ("out/tuned.yaml", 512), ("tuned.json", 1):
    assert (subprocess.check_output(["pipeline-run", path, SQUARES[1]])
            == subprocess.check_output(["pipeline-run", *SQUARES[:2], f"--set=lanes={lanes}"]))

report = tune("--vary=lanes=[64, 128]", "--max-peak-bytes=100", "-o", "none.yaml", status=1)
assert report["best"] is None and not Path("none.yaml").exists()

# Leading steps run once. This one leaves a file each time.
Path("shared.yaml").write_text("""
params: {a: false, b: false}
pipeline:
  - snapshot-op-locations
  - {pass: cse, when: $a}
  - {pass: canonicalize, when: $b}
  - batch: {function: square, name: main, sizes: [2]}
  - symbol-dce""")
Path("temporary").mkdir()
os.environ["TMPDIR"] = os.path.abspath("temporary")
report = tune("--vary=a", "--vary=b", "--allow-host-access", subject=["shared.yaml", *SQUARES[1:]])
assert column(report, "status") == ["ok"] * 4 and len(os.listdir("temporary")) == 1, report

# Compile time needs no call, and a bounded search repeats nothing.
flags = ["--minimize=compile-time", "--vary=way=[square, slow, absent]",
         f"--vary=lanes={list(range(1, 30))}"]
report = tune(*flags, "--trials=5", subject=SQUARES[:2])
assert len({json.dumps(params) for params in column(report, "params")}) == 5
assert report["configurations"] == 87 and column(report, "time_ms") == [None] * 5
least = min((trial for trial in report["trials"] if trial["status"] == "ok"),
            key=lambda trial: trial["compile_ms"])
assert report["best"] == least["params"] and least["turns"] > 3

# Ctrl-C keeps what was measured.
with subprocess.Popen(["pipeline-run", "tune", *SQUARES, "--vary=way=[square, hangs]",
                       "--format=json", "--trial-timeout=100", "-o", "kept.yaml"],
                      stdout=subprocess.PIPE,
                      stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
    assert process.stderr.readline().startswith("[1/2] way=square: ")
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while process.poll() is None and not children.read_text():
        pass
    os.killpg(process.pid, signal.SIGINT)
    report = json.load(process.stdout)
assert process.returncode == 0 and report["interrupted"] and column(report, "status") == ["ok"]
assert "way: square" in Path("kept.yaml").read_text()

for flags, words in [
        (["--vary=lane"], "did you mean 'lanes'"), (["--vary=lanes"], "list the values to try"),
        (["--vary=lanes=3"], "takes a list"), (["--vary=way=[cube]"], "cannot be cube"),
        (["--vary=idle", "--vary=idle"], "varied twice"),
        (["--vary=idle", "--set=idle=no"], "also set"),
        (["--vary=idle", "--set=lane=1"], "no parameter 'lane'"),
        (["--vary=idle", "--per=way"], "no positive number"),
        (["--vary=idle", "--per=x"], "--per names"),
        (["--vary=idle", "--max-peak-bytes=much"], "takes a size"),
        (["--vary=idle", "-o", SQUARES[0]], "squares.yaml"),
        (["--vary=idle", "--entry=mian"], "did you mean 'main'"),
        (["--vary=idle", "--arg=1"], "argument")]:
    assert words in (said := run(*flags, status=2).stderr), said
