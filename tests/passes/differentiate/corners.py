# RUN: %python %s
"""What finite differences can't tell: ties, zeros, and floats narrower than f64."""

import numpy as np

import driver

V = "tensor<4xf64>"


def scalar(op, operands="%x, %y"):
    return "%x: f64, %y: f64", f"%r = {op} {operands} : f64"


def reduction(op, operands):
    return f"%x: {V}, %y: f64", f"""%init = tensor.from_elements %y : tensor<f64>
      %all = linalg.reduce ins(%x : {V}) outs(%init : tensor<f64>) dimensions = [0]
        (%a: f64, %best: f64) {{
          %0 = {op} {operands} : f64
          linalg.yield %0 : f64
        }}
      %r = tensor.extract %all[] : tensor<f64>"""


def narrow(type):
    return "%x: f64, %y: f64", f"""%a = arith.truncf %x : f64 to {type}
      %b = arith.truncf %y : f64 to {type}
      %0 = math.sqrt %a : {type}
      %1 = arith.divf %0, %b : {type}
      %2 = math.log2 %1 : {type}
      %r = arith.extf %2 : {type} to f64"""


TIES = [1, 5, 5, 1]
NARROW = [1 / (8 * np.log(2)), -1 / (2 * np.log(2))]
# The function, its two arguments, and their gradients.
CASES = [
    (scalar("arith.maximumf"), [2, 2], [1, 0]),
    (scalar("arith.minimumf"), [2, 2], [0, 1]),
    (scalar("arith.maxnumf"), [2, np.nan], [1, 0]),
    (scalar("arith.minnumf"), [np.nan, 2], [0, 1]),
    (scalar("math.absf", "%x"), [0, 0], [1, 0]),
    (scalar("math.sqrt", "%x"), [0, 0], [0, 0]),
    (scalar("math.powf"), [0, 2], [0, 0]),
    (scalar("math.powf"), [0, 1], [1, 0]),
    (scalar("math.powf"), [0, 0], [0, 0]),
    (scalar("math.expm1", "%x"), [-50, 0], [np.exp(-50), 0]),
    (reduction("arith.maximumf", "%a, %best"), [TIES, 5], [[0, 0, 1, 0], 0]),
    (reduction("arith.maximumf", "%best, %a"), [TIES, 0], [[0, 1, 0, 0], 0]),
    (reduction("arith.maximumf", "%best, %a"), [TIES, 5], [[0, 0, 0, 0], 1]),
    (reduction("arith.minimumf", "%a, %best"), [TIES, 2], [[1, 0, 0, 0], 0]),
    (reduction("arith.minimumf", "%best, %a"), [TIES, 1], [[0, 0, 0, 1], 0]),
    (reduction("arith.maxnumf", "%a, %best"), [[1, 5, np.nan, 1], 0], [[0, 1, 0, 0], 0]),
    (reduction("arith.mulf", "%a, %best"), [[2, 0, 3, 4], 5], [[0, 120, 0, 0], 0]),
    (reduction("arith.mulf", "%a, %best"), [[2, 0, 3, 0], 5], [[0, 0, 0, 0], 0]),
    (narrow("f32"), [4, 2], NARROW, 1e-6),
    (narrow("f16"), [4, 2], NARROW, 2e-3),
    (narrow("bf16"), [4, 2], NARROW, 2e-2),
]

ir, main, returned = "", [], []
for number, ((parameters, body), arguments, *_) in enumerate(CASES):
    ir += f"func.func @f{number}({parameters}) -> f64 {{\n{body}\nreturn %r : f64\n}}\n"
    type = V if V in parameters else "f64"
    values = [arguments[0], [1, 10, 100, 1000] if type == V else 1, arguments[1], 0.5]
    x, dx, y, dy = names = [f"%a{number}_{i}" for i in range(4)]
    for name, value in zip(names, values):
        words = np.array(value, float).ravel().view(np.uint64)
        bits = ", ".join(f"0x{word:016X}" for word in words)
        main.append(f"{name} = arith.constant "
                    + (f"dense<[{bits}]> : {V}" if np.ndim(value) else f"{bits} : f64"))
    main += [f"%g{number}:3 = func.call @grad_f{number}({x}, {y}) : "
             f"({type}, f64) -> (f64, {type}, f64)",
             f"%t{number}:2 = func.call @jvp_f{number}({x}, {dx}, {y}, {dy}) : "
             f"({type}, {type}, f64, f64) -> (f64, f64)"]
    returned += [(f"%g{number}#1", type), (f"%g{number}#2", "f64"), (f"%t{number}#1", "f64")]

steps = [{"differentiate": {"function": f"f{number}", "mode": mode}}
         for number in range(len(CASES)) for mode in ["gradient", "forward"]]
names, types = (", ".join(column) for column in zip(*returned))
results = driver.execute(
    driver.transform(ir, steps).rstrip().removesuffix("}") + f"func.func @main() -> ({types}) {{\n"
    + "\n".join(main) + f"\nreturn {names} : {types}\n}}\n}}").results

for number, ((_, body), _, (dx, dy), *tolerance) in enumerate(CASES):
    tangent = np.dot(dx, [1, 10, 100, 1000] if np.ndim(dx) else 1) + 0.5 * dy
    for actual, expected in zip(results[3 * number:], [dx, dy, tangent]):
        np.testing.assert_allclose(actual, expected, *tolerance or [1e-14], err_msg=body)
