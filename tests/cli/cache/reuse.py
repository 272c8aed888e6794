# RUN: %python %s %root
"""The cache skips what has not changed, and only that."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

from recipes import INPUT, PROGRAM, finish, query, run, same, start, write
from tools import forget_tools, starts, wrap

start()
forget_tools()


def both(*arguments, cache="c"):
    """Runs with the cache and without, and returns which steps were cached."""
    plain, cached = (
        subprocess.run([PROGRAM, *arguments, "--report", f"{name}.json", *flags],
                       capture_output=True)
        for name, flags in [("plain", ["--no-cache"]), ("cached", ["--cache", cache])])
    same((cached.returncode, cached.stdout, cached.stderr),
         (plain.returncode, plain.stdout, plain.stderr), arguments)
    reports = [json.loads(Path(f"{name}.json").read_text())["steps"]
               for name in ("plain", "cached")]
    same(*([[step[key] for key in ("ops_before", "ops_after", "changed", "runs")]
            for step in steps] for steps in reports), f"the reports of {arguments}")
    return [step["cached"] for step in reports[1]]


def steps(text, *flags, ir="in.mlir"):
    return both(write("r.yaml", f"pipeline: [{text}]"), ir, *flags)


same(steps("sccp, canonicalize, cse"), [False] * 3, "the first run")
same(steps("sccp, canonicalize, cse"), [True] * 3, "the second")
same(steps("sccp, symbol-dce, cse")[1:], [False] * 2, "an edit")
same(steps("sccp, canonicalize, symbol-dce"), [True, True, False], "an edit of the last step")
same(steps("sccp, canonicalize: {top-down: false}"), [True, False], "an option")
for flags in (["--emit", "bytecode"], ["--mlir-print-op-generic"], ["--to", "1"], ["--from", "2"],
              ["--split-input-file"], ["--dump-dir", "d"]):
    steps("sccp, canonicalize, cse", *flags)
same(os.listdir("d") != [], True, "dumps")
for flags in (["--emit", "object"], ["--emit", "object", "-O", "0"], ["--emit", "llvm-ir"]):
    steps("lower-to: llvm", *flags)
write("other.mlir", INPUT.replace("muli", "subi"))
same(steps("sccp, cse", ir="other.mlir"), [False] * 2, "another input")
os.environ["PIPELINE_RUN_CACHE"] = "c"
run(write("r.yaml", "pipeline: [sccp]"), "in.mlir", "-v")
run("r.yaml", "in.mlir", "-v", says=("the cache has the output",))
del os.environ["PIPELINE_RUN_CACHE"]

# Warnings come again, at the lines that their steps have now.
LOOP = "{fixpoint: [canonicalize], max: 1}"
same([steps(LOOP), steps(LOOP), steps(f"\n\n  {LOOP}, cse")], [[False], [True], [True, False]],
     "a warning")
steps(LOOP, "--strict")
for _ in range(2):
    same(steps("sccp, print-op-stats, cse")[1:], [False] * 2, "a pass that prints")
    same(steps("sccp, snapshot-op-locations: {filename: s.mlir}", "--allow-host-access")[1], False,
         "a pass that writes")

SCHEDULE = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.apply_PASS to %f : !transform.any_op
    transform.yield
  }
}"""
for name in ("cse", "dce"):
    write("s.mlir", SCHEDULE.replace("PASS", name))
    same(steps("transform: s.mlir"), [False], "a schedule")
    for last in ("cse", "sccp"):
        steps("transform-preload-library: {transform-library-paths: [s.mlir]}, "
              f"transform-interpreter, {last}")

write("blob.mlir", """func.func @f() -> tensor<1xi32> {
  %c = arith.constant dense_resource<weights> : tensor<1xi32>
  return %c : tensor<1xi32>
}
{-# dialect_resources: {builtin: {weights: "0x0400000007000000"}} #-}""")
same([steps(f"cse, {last}", ir="blob.mlir")[0] for last in ("sccp", "symbol-dce")], [False, True],
     "a resource")

tool = wrap("tool", "mlir-opt-16")
same([steps(text, "--tool", tool) for text in ("sccp, cse", "sccp, cse", "sccp, canonicalize")],
     [[False, False], [True, True], [True, False]], "a tool")
starts("tool")
run("r.yaml", "in.mlir", "--tool", tool, "--cache", "c")
same([line for line in starts("tool") if "pass-pipeline" in line], [], "starts of a cached tool")
wrap("tool", "mlir-opt-19")
same(steps("sccp, cse", "--tool", tool), [False] * 2, "another tool")

# Whatever happens to the folder gives a miss.
for damage in (lambda data: data[:-3], lambda data: b"",
               lambda data: data[:len(data) // 2] + b"?" + data[len(data) // 2 + 1:]):
    steps("sccp, cse")
    for entry in Path("c").glob("llvmcache-*"):
        entry.write_bytes(damage(entry.read_bytes()))
    same([steps("sccp, cse"), steps("sccp, cse")], [[False] * 2, [True] * 2], "damage")
wanted = run("llvm", "in.mlir")
same(subprocess.run([PROGRAM, "llvm", "in.mlir", "--cache", "full"], capture_output=True, text=True,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))).stdout,
     wanted, "no room")
racers = [subprocess.Popen([PROGRAM, "llvm", "in.mlir", "--cache", "shared"], text=True,
                           stdout=subprocess.PIPE) for _ in range(6)]
same({racer.communicate()[0] for racer in racers}, {wanted}, "runs at once")
run("llvm", "in.mlir", "--cache", "in.mlir", status=2, says=("is no folder",))
run("llvm", "in.mlir", "--cache-size", "lots", status=2, says=("--cache-size",))

write("c/notes.txt", "mine")
run("cleanup", sys.argv[1] + "/recipes/examples/mlp.mlir", "--cache", "c", "--cache-size", "20 kB")
size = sum(entry.stat().st_size for entry in Path("c").glob("llvmcache-*"))
same(0 < size <= 20_000, True, size)
same(Path("c/notes.txt").read_text(), "mine", "another file in the folder")

# Calls get the steps and the machine code, and tests are timed only when they run.
write("t.yaml", "pipeline: [canonicalize, lower-to: llvm]\ntests: [{name: t, input: in.mlir, "
      "expect: {run: {entry: main, args: [3], results: [18], same-as-input: true}}}]")
for says in ((), ("the cache has the result of step 2", "the cache has the machine code")):
    output = run("exec", "t.yaml", "in.mlir", "--arg=3", "--cache", "c", "-v", "--format", "json",
                 says=says)
    same(json.loads(output)["results"], [18], "exec")
    run("test", "t.yaml", "--cache", "c")
same(query("exec", "t.yaml", "other.mlir", "--arg=3", "--cache", "c")["results"], [0], "other code")
run("test", "t.yaml", "--cache", "c", "--report", "times.json")
times = json.loads(Path("times.json").read_text())["tests"][0]["steps"]
same([step["wall_ms"] > 0 for step in times], [True, True], "a report of tests")
finish()
