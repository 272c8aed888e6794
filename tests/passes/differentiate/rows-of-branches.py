# RUN: %python %s
"""The gradient of a row of conditionals, with its frees, is linear in their number."""

import derivatives
import driver

T = "tensor<3xf64>"


def row_of(count):
    steps = "".join(f"""
      %k{i} = arith.constant {i % 7} : index
      %c{i} = arith.cmpi ult, %k{i}, %n : index
      %v{i + 1} = scf.if %c{i} -> {T} {{
        %a = arith.mulf %v{i}, %y : {T}
        scf.yield %a : {T}
      }} else {{
        scf.yield %v{i} : {T}
      }}""" for i in range(count))
    return (f"func.func @f(%v0: {T}, %y: {T}, %n: index) -> {T} {{{steps}\n"
            f"return %v{count} : {T}\n}}")


derivatives.check(row_of(14))
STEPS = [{"differentiate": {"function": "f", "mode": "reverse"}}, {"include": "bufferize"},
         "deallocate"]
short, long = (driver.transform(row_of(count), STEPS).count("\n") for count in (20, 200))
assert long < 12 * short, (short, long)
