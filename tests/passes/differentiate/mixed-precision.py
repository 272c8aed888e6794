# RUN: %python %s
"""Cotangents of narrow floats are summed in a wide type, and rounded once.

Each case reads every weight thousands of times. The inputs are random multiples of 1/4, so the
wide sums are exact, and the gradient must be NumPy's, rounded to the weights' type.
"""

from string import Template

import numpy as np

import driver

ROWS = 5000
random = np.random.default_rng(0)
x = random.integers(1, 8, (ROWS, 2)) / 4
columns = x.sum(axis=0)

DOT = """%e = tensor.extract %w[%j] : $W
    %a = tensor.extract %x[%i, %j] : $X
    %p = func.call @product(%a, %e) : ($t, $t) -> f32"""
BUFFERS = """%wm = memref.alloc() : memref<2x$t>
    bufferization.materialize_in_destination %w in writable %wm : ($W, memref<2x$t>) -> ()
    %xm = bufferization.to_buffer %x read_only : $X to memref<${n}x2x$t>
    %ym = memref.alloc() : memref<${n}xf32>
    linalg.fill ins(%zero : f32) outs(%ym : memref<${n}xf32>)"""
FROM_BUFFER = "%y = bufferization.to_tensor %ym restrict : memref<${n}xf32> to $Y"


def over_elements(body, carried=""):
    """Sums `%p` over all `%i` and `%j` in one loop, which may pass `%w` from trip to trip."""
    return f"""%count = arith.muli %rows, %c2 : index
    %sum{':2' * bool(carried)} = scf.for %k = %c0 to %count step %c1
        iter_args(%s = %zero{', %v = %w' * bool(carried)}) -> (f32{', $W' * bool(carried)}) {{
      %i = arith.divui %k, %c2 : index
      %j = arith.remui %k, %c2 : index
      {body}
      %next = arith.addf %s, %p : f32
      scf.yield %next{carried} : f32{', $W' * bool(carried)}
    }}
    %y = tensor.insert %sum#0 into %zeros[%c0] : $Y"""


# Each computes %y, whose sum is differentiated by %w, and comes with that gradient.
CASES = {
    "contraction": ("%y = linalg.matvec ins(%x, %w : $X, $W) outs(%zeros : $Y) -> $Y", columns),
    "convolution": ("""%flat = tensor.collapse_shape %x [[0, 1]] : $X into tensor<${twice}x$t>
    %signal = tensor.extract_slice %flat[0] [$more] [1] : tensor<${twice}x$t> to tensor<${more}x$t>
    %y = linalg.conv_1d ins(%signal, %w : tensor<${more}x$t>, $W) outs(%zeros : $Y) -> $Y""",
                    [x.ravel()[:ROWS].sum(), x.ravel()[1:ROWS + 1].sum()]),
    "broadcast": ("""%b = linalg.broadcast ins(%w : $W) outs(%x : $X) dimensions = [0]
    %p = arith.mulf %b, %x : $X
    %wide = arith.extf %p : $X to tensor<${n}x2xf32>
    %y = linalg.reduce { arith.addf } ins(%wide : tensor<${n}x2xf32>) outs(%zeros : $Y)
        dimensions = [1]""", columns),
    "captured_scalar": ("""%first = tensor.extract %w[%c0] : $W
    %y = linalg.reduce ins(%x : $X) outs(%zeros : $Y) dimensions = [1] (%a: $t, %s: f32) {
      %p = arith.mulf %a, %first : $t
      %wide = arith.extf %p : $t to f32
      %next = arith.addf %s, %wide : f32
      linalg.yield %next : f32
    }""", [x.sum(), 0]),
    "captured_by_loop": (over_elements(DOT), columns),
    "carried_by_loop": (over_elements(DOT.replace("%w", "%v"), ", %v"), columns),
    "kept_call": (over_elements("%a = tensor.extract %x[%i, %j] : $X\n"
                                "%p = func.call @scale(%a, %w) : ($t, $W) -> f32"), [x.sum(), 0]),
    "contraction_on_buffers": (BUFFERS + """
    linalg.matvec ins(%xm, %wm : memref<${n}x2x$t>, memref<2x$t>) outs(%ym : memref<${n}xf32>)
    """ + FROM_BUFFER, columns),
    "loads_in_loop": (BUFFERS + "\n" + over_elements(DOT.replace(
        "tensor.extract %w[%j] : $W", "memref.load %wm[%j] : memref<2x$t>")), columns),
    "views_in_loop": (BUFFERS + """
    scf.for %i = %c0 to %rows step %c1 {
      %row = memref.subview %xm[%i, 0] [1, 2] [1, 1] : memref<${n}x2x$t> to $ROW
      %out = memref.subview %ym[%i] [1] [1]
          : memref<${n}xf32> to memref<f32, strided<[], offset: ?>>
      %any = memref.cast %wm : memref<2x$t> to $ROW
      linalg.dot ins(%row, %any : $ROW, $ROW) outs(%out : memref<f32, strided<[], offset: ?>>)
    }
    """ + FROM_BUFFER, columns),
}
HELPERS = """
func.func private @product(%a: $t, %b: $t) -> f32 {
  %p = arith.mulf %a, %b : $t
  %wide = arith.extf %p : $t to f32
  return %wide : f32
}
func.func private @scale(%a: $t, %w: $W) -> f32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %w[%c0] : $W
  %p = func.call @product(%a, %first) : ($t, $t) -> f32
  return %p : f32
}
"""
FUNCTION = """
func.func @$name(%x: $X, %w: $W) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = arith.constant $n : index
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : $Y
  BODY
  %init = arith.constant dense<0.0> : tensor<f32>
  %all = linalg.reduce { arith.addf } ins(%y : $Y) outs(%init : tensor<f32>) dimensions = [0]
  %r = tensor.extract %all[] : tensor<f32>
  return %r : f32
}
"""


def rounded(values, type):
    if type == "f16":
        return np.float16(values)
    mantissa, exponent = np.frexp(np.array(values, float))
    return np.ldexp(np.round(mantissa * 256) / 256, exponent)


for type, recipe in ("bf16", "cpu"), ("f16", "llvm"):
    X, W = f"tensor<{ROWS}x2x{type}>", f"tensor<2x{type}>"
    ir = HELPERS + "".join(FUNCTION.replace("$name", name).replace("BODY", body)
                           for name, (body, _) in CASES.items())
    ir = Template(ir).substitute(t=type, n=ROWS, more=ROWS + 1, twice=2 * ROWS, X=X, W=W,
                                 Y=f"tensor<{ROWS}xf32>",
                                 ROW=f"memref<2x{type}, strided<[1], offset: ?>>")
    types = ", ".join(["tensor<2xf32>"] * len(CASES))
    main = [f"func.func @main(%wide: tensor<{ROWS}x2xf32>) -> ({types}) {{",
            f"%x = arith.truncf %wide : tensor<{ROWS}x2xf32> to {X}",
            f"%w = arith.constant dense<1.0> : {W}"]
    for name in CASES:
        main += [f"%g_{name}:2 = func.call @grad_{name}(%x, %w) : ({X}, {W}) -> (f32, {W})",
                 f"%{name} = arith.extf %g_{name}#1 : {W} to tensor<2xf32>"]
    main.append(f"return {', '.join('%' + name for name in CASES)} : {types} }} }}")
    derived = driver.transform(
        ir, [{"differentiate": {"function": name, "wrt": [1]}} for name in CASES])
    run = driver.execute(derived.rstrip().removesuffix("}") + "\n".join(main), recipe,
                         args=[np.float32(x)], flags=["-O", "0"])
    assert run.leaked_bytes == 0
    for (name, (_, expected)), actual in zip(CASES.items(), run.results, strict=True):
        np.testing.assert_array_equal(actual, rounded(expected, type), f"{name} in {type}")

# An f32 operand of an f64 contraction: in f32, adding 1 to 2^24 changes nothing.
run = driver.execute("""func.func @f(%x: tensor<5xf32>, %w: tensor<f32>) -> tensor<f64> {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %r = linalg.generic {iterator_types = ["reduction"],
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>]}
      ins(%x, %w : tensor<5xf32>, tensor<f32>) outs(%zero : tensor<f64>) {
  ^bb0(%a: f32, %b: f32, %sum: f64):
    %wide_a = arith.extf %a : f32 to f64
    %wide_b = arith.extf %b : f32 to f64
    %product = arith.mulf %wide_a, %wide_b : f64
    %next = arith.addf %sum, %product : f64
    linalg.yield %next : f64
  } -> tensor<f64>
  return %r : tensor<f64>
}""", "gradient", "grad_f", [np.float32([2**24, 1, 1, 1, 1]), np.ones((), np.float32)],
                     params={"function": "f", "wrt": [1]})
assert run.results[1] == 2**24 + 4, run.results
