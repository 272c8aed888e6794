# RUN: %python %s
"""A constant buffer that serves as scratch space gets a shadow of its own layout."""

import driver


def square_through(buffer):
    return f"""func.func @f(%x: f64, %m: {buffer}) -> f64 {{
      %c0 = arith.constant 0 : index
      memref.store %x, %m[%c0] : {buffer}
      %y = memref.load %m[%c0] : {buffer}
      %r = arith.mulf %y, %y : f64
      return %r : f64
    }}"""


GRADIENT = [{"differentiate": {"function": "f", "wrt": [0]}}]
REVERSED = "memref<4xf64, strided<[-1], offset: 3>>"
TILED = "memref<4xf64, affine_map<(i) -> (i floordiv 2, i mod 2)>>"

derived = driver.transform(square_through(REVERSED), GRADIENT)
run = driver.execute(derived.rstrip().removesuffix("}") + f"""
    func.func @main(%x: f64) -> (f64, f64) {{
      %m = memref.alloca() : memref<4xf64>
      %v = memref.reinterpret_cast %m to offset: [3], sizes: [4], strides: [-1]
          : memref<4xf64> to {REVERSED}
      %r:2 = func.call @grad_f(%x, %v) : (f64, {REVERSED}) -> (f64, f64)
      return %r#0, %r#1 : f64, f64
    }} }}""", args=[3.0], flags=["-O", "0"])
assert run.results == [9, 6] and run.leaked_bytes == 0, run

# No lowering takes this layout, so the shadow is only looked at.
shadows = [line for line in driver.transform(square_through(TILED), GRADIENT).splitlines()
           if "memref.alloc(" in line]
assert len(shadows) == 1 and "memref<4xf64, #map>" in shadows[0], shadows
