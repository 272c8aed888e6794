"""Counts the scalar ops a second that `exec --interpret` runs in a `linalg.generic`.

The peer is the same op, compiled by the `llvm` recipe.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import driver  # noqa: E402

SIZE = 1_000_000
BODIES = {"f32": ["arith.mulf", "arith.addf", "arith.subf", "arith.maximumf"],
          "i32": ["arith.muli", "arith.addi", "arith.xori", "arith.maxsi"]}


def module(element: str) -> str:
    tensor = f"tensor<{SIZE}x{element}>"
    body = "\n".join(f"%v{i + 1} = {op} %v{i}, %y : {element}"
                     for i, op in enumerate(BODIES[element]))
    return f"""
      #same = affine_map<(i) -> (i)>
      func.func @main(%xs: {tensor}, %ys: {tensor}) -> {tensor} {{
        %r = linalg.generic {{indexing_maps = [#same, #same], iterator_types = ["parallel"]}}
            ins(%ys : {tensor}) outs(%xs : {tensor}) {{
        ^bb0(%y: {element}, %v0: {element}):
          {body}
          linalg.yield %v{len(BODIES[element])} : {element}
        }} -> {tensor}
        return %r : {tensor}
      }}"""


def main() -> None:
    for element, ops in BODIES.items():
        ir, args = module(element), ["random", "random"]
        compiled = driver.execute(ir, "llvm", args=args, repeat=5)
        runs = [driver.execute(ir, [], args=args, flags=["--interpret"]) for _ in range(3)]
        np.testing.assert_array_equal(runs[0].results, compiled.results)
        ms = min(run.min_ms for run in runs)
        print(f"{element}: {SIZE * len(ops) / ms / 1e3:.0f} million scalar ops a second; "
              f"{ms / compiled.min_ms:.0f} times as slow as compiled code")


if __name__ == "__main__":
    main()
