# RUN: %python %s
"""A recipe alone writes no file, wherever it names the pass that would."""

from pathlib import Path

from recipes import finish, refused, run, same, start, write

start()


def schedule(path, name):
    return write(path, f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op) {{
        transform.apply_registered_pass "{name}" with options = {{"filename" = "leak.mlir"}}
          to %root : (!transform.any_op) -> !transform.any_op
        transform.yield
      }}
    }}""")


SNAPSHOT = "snapshot-op-locations{filename=leak.mlir}"
schedule("plain.mlir", "snapshot-op-locations")
schedule("escaped.mlir", r"snapshot\2Dop-locations")
schedule("library/a.mlir", "snapshot-op-locations")
write("included.yaml", f"pipeline: {SNAPSHOT}")
for step in [
    SNAPSHOT,
    "gpu-module-to-binary",
    "gpu-lower-to-nvvm-pipeline",
    "include: included.yaml",
    f"composite-fixed-point-pass: {{pipeline: '{SNAPSHOT}'}}",
    f"inline: {{default-pipeline: '{SNAPSHOT}'}}",
    f"inline: {{op-pipelines: ['func.func({SNAPSHOT})']}}",
    "transform: plain.mlir",
]:
    refused(f"pipeline:\n- {step}", "r.yaml:2:", "--allow-host-access")

# These show only when the pass is about to run.
for step in [
    "composite-fixed-point-pass: {pipeline: gpu-lower-to-nvvm-pipeline}",
    "transform: escaped.mlir",
    "transform-preload-library{transform-library-paths=library},transform-interpreter",
]:
    run(write("r.yaml", f"pipeline:\n- {step}"), "in.mlir", status=1,
        says=("r.yaml:2:", "--allow-host-access"), case=step)

refused(f"contracts: {{snapshot-op-locations: {{kind: cleanup}}}}\npipeline: {SNAPSHOT}",
        "--allow-host-access")
same(Path("leak.mlir").exists(), False, "the refused snapshots")

run("included.yaml", "in.mlir", "--allow-host-access")
same("arith.muli" in Path("leak.mlir").read_text(), True, "the permitted snapshot")

finish()
