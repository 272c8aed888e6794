# RUN: %python %s
"""Compiled conversions of small floats give what APFloat does, which the interpreter uses."""

import numpy as np

import driver

FORMATS = {"f8E5M2": 8, "f8E4M3": 8, "f8E4M3FN": 8, "f8E5M2FNUZ": 8, "f8E4M3B11FNUZ": 8,
           "f8E3M4": 8, "f6E2M3FN": 6, "f4E2M1FN": 4}

# Every number of every format, each tie between two, and a little to either side.
grid = np.outer(2.0 ** np.arange(-19, 18), 1 + np.arange(32) / 32).ravel()
numbers = np.concatenate([grid, grid * (1 + 2.0 ** -40), grid * (1 - 2.0 ** -40), [0, 1e300]])
numbers = np.concatenate([numbers, -numbers])
codes = np.arange(256, dtype=np.int32)

body, results = "", []
for small, width in FORMATS.items():
    body += f"""
      %s{small} = arith.truncf %x : tensor<?xf64> to tensor<?x{small}>
      %rounded{small} = arith.extf %s{small} : tensor<?x{small}> to tensor<?xf32>
      %i{small} = arith.trunci %codes : tensor<?xi32> to tensor<?xi{width}>
      %f{small} = arith.bitcast %i{small} : tensor<?xi{width}> to tensor<?x{small}>
      %all{small} = arith.extf %f{small} : tensor<?x{small}> to tensor<?xf32>
      %q{small} = arith.mulf %f{small}, %f{small} : tensor<?x{small}>
      %squares{small} = arith.extf %q{small} : tensor<?x{small}> to tensor<?xf32>"""
    results += [f"%rounded{small}", f"%all{small}", f"%squares{small}"]
types = ", ".join(["tensor<?xf32>"] * len(results))
program = f"""func.func @main(%x: tensor<?xf64>, %codes: tensor<?xi32>) -> ({types}) {{ {body}
                return {", ".join(results)} : {types} }}"""

expected = driver.execute(program, ["safe-cse"], args=[numbers, codes], flags=["--interpret"])
for recipe in ("llvm", "cpu"):
    found = driver.execute(program, recipe, args=[numbers, codes])
    for name, ours, theirs in zip(results, found.results, expected.results, strict=True):
        np.testing.assert_array_equal(ours, theirs, f"{recipe}: {name}")
        assert (np.signbit(ours) == np.signbit(theirs))[theirs == 0].all(), (recipe, name)
