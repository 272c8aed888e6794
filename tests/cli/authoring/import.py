# RUN: %python %s
# END.
"""`import`, then `explain --pipeline`, gives a pipeline that MLIR reads as the same."""

import re
import subprocess

from recipes import expands, finish, query, run, same, start, write

start()


def as_mlir_reads(pipeline):
    """With every option spelt out. The passes have no function to run on, and may fail."""
    dump = subprocess.run(["mlir-opt", "--dump-pass-pipeline", f"--pass-pipeline={pipeline}"],
                          input="", capture_output=True, text=True).stderr
    assert dump.startswith("Pass Manager"), dump
    return re.sub(r"\s+", " ", dump[dump.index("builtin.module("):dump.index("\n)")])


def round_trip(pipeline):
    run("import", write("pipeline.txt", pipeline), "-o", "imported.yaml")
    return run("explain", "--pipeline", "--allow-host-access", "imported.yaml").strip()


# Every pass, with every option that mlir-opt prints for it. Nothing matches the outer anchors.
upstream = subprocess.run(["mlir-opt", "--list-passes"], capture_output=True, text=True).stdout
upstream = set(re.findall(r"^  --(\S+)", upstream, re.MULTILINE))
steps = []
for entry in query("list", "passes"):
    anchor = entry["anchor"]
    # mlir-opt cannot print the default of this pass's option.
    if entry["name"] in upstream - {"llvm-use-default-visibility"}:
        anchor = "func.func" if anchor.startswith("functions") else anchor
        nested = "." in anchor and anchor != "builtin.module"
        steps.append(f"{anchor}({entry['name']})" if nested else entry["name"])
same(len(steps) > 200, True, "the number of passes")
everything = as_mlir_reads(f"builtin.module(builtin.module({','.join(steps)}))") + ")"
same(as_mlir_reads(round_trip(everything)).split(","), as_mlir_reads(everything).split(","),
     "every pass")

for pipeline in [
    "inline{default-pipeline=canonicalize{top-down=false max-iterations=2} max-iterations=3}",
    "inline{op-pipelines=func.func(cse,sccp),llvm.func(canonicalize{top-down=false})}",
    "composite-fixed-point-pass{name=x pipeline={cse,canonicalize{top-down=0}}}",
    "print-ir{label='a \"b\" $c: #d'}",
    "print-ir{label=null},print-ir{label=~},print-ir{label=007}",
    "func.func(affine-loop-tile{tile-sizes={4,8} separate}),any(cse)",
    "canonicalize{disable-patterns={a,\"b,c\"}}",
]:
    pipeline = f"builtin.module({pipeline})"
    same(as_mlir_reads(round_trip(pipeline)), as_mlir_reads(pipeline), pipeline)

write("crash.mlir", r"""module {}
{-# external_resources: { mlir_reproducer: {
  pipeline: "builtin.module(cse, print-ir{label=\22a b\22})", disable_threading: false } } #-}""")
for words, pipeline in [
    (["Pass Manager with 1 passes:\nbuiltin.module(\n  cse\n)"], "cse"),
    (["crash.mlir"], 'cse,print-ir{label="a b"}'),
    (["mlir-opt in.mlir -cse --canonicalize='top-down=0 max-iterations=2' -o out.mlir"],
     "cse,canonicalize{top-down=false max-iterations=2}"),
    (["mlir-opt", "in.mlir", "--cse", "-o", "out.mlir", "--sccp"], "cse,sccp"),
    (["--cse", "--mlir-print-ir-after-all", "--sccp"], "cse,sccp"),
    (["bin/mlir-opt a.mlir \\\n --cse | mlir-opt --sccp | mlir-runner -e main"], "cse,sccp"),
    (["mlir-opt a.mlir --cse|FileCheck %s --check-prefix=A"], "cse"),
    (["cat a.mlir | mlir-opt --cse > b.mlir && mlir-runner -e main b.mlir"], "cse"),
    (["// RUN: mlir-opt %s -cse \\\n// RUN:   -sccp 2>&1 | FileCheck %s"], "cse,sccp"),
    (["$ mlir-opt --pass-pipeline 'builtin.module(func.func(cse))' a.mlir"], "func.func(cse)"),
    (["mlir-opt --affine-loop-tile=tile-size=4"], "func.func(affine-loop-tile{tile-size=4})"),
]:
    expands(run("import", *words), pipeline)

run("import", "async-runtime-ref-counting-opt", "-o", "named-like-a-tool.yaml")
same(len(query("explain", "named-like-a-tool.yaml")["steps"]), 1, "a pass named like a tool")

for words, text in [([], "no pass to import"), (["mlir-opt a.mlir"], "no pass to import"),
                    (["in.mlir"], "no mlir_reproducer"), (["--csee"], "did you mean 'cse'"),
                    (["func.func(cse"], "not closed")]:
    run("import", *words, status=2, says=(text,))
run("import", "absent.mlir", status=1, says=("cannot read",))

same("Use --timing" in run("import", "mlir-opt --cse --mlir-timing"), True, "--mlir-timing")

finish()
