# RUN: %python %s
"""Contractions of bf16, f16 and bytes, and those that convert as they pack, use the kernel."""

import platform

import numpy as np

import driver

rng = np.random.default_rng(0)
# As they travel to the program.
DTYPES = {"bf16": np.float32, "f16": np.float16, "f32": np.float32, "i8": np.int8,
          "i16": np.int16, "i32": np.int32}


def tensor(shape, element):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"


def product(shape, transposed, source, result, factor, prologue=""):
    """`c + f(a) @ f(b)`, where `factor` turns `%X` into `%Xf`. `prologue` is an op on all of a."""
    m, n, k = shape
    a, b, c = (tensor((k, m) if transposed else (m, k), source),
               tensor((n, k) if transposed else (k, n), source), tensor((m, n), result))
    maps = ", ".join(f"affine_map<(m, n, k) -> ({s})>" for s in
                     (["k, m", "n, k", "m, n"] if transposed else ["m, k", "k, n", "m, n"]))
    kind = result[0].replace("b", "f")
    return f"""func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %zero_point = arith.constant 100 : i32
      {prologue and f"%p = {prologue} : {a}"}
      %r = linalg.generic {{indexing_maps = [{maps}],
                           iterator_types = ["parallel", "parallel", "reduction"]}}
          ins({"%p" if prologue else "%a"}, %b : {a}, {b}) outs(%c : {c}) {{
      ^bb0(%x: {source}, %y: {source}, %sum: {result}):
        {factor.replace("X", "x")}
        {factor.replace("X", "y")}
        %term = arith.mul{kind} {"%xf, %yf" if factor else "%x, %y"} : {result}
        %next = arith.add{kind} %sum, %term : {result}
        linalg.yield %next : {result}
      }} -> {c}
      return %r : {c} }}"""


def check(shape, transposed, source, result, factor, values, meaning=lambda x: x, prologue="",
          left_meaning=lambda x: x, says="a tiled kernel", flags=()):
    m, n, k = shape
    a, b, c = rng.choice(values, (m, k)), rng.choice(values, (k, n)), rng.integers(-4, 5, (m, n))
    args = [(x.T if transposed else x).astype(DTYPES[source]).copy() for x in (a, b)]
    run = driver.execute(product(shape, transposed, source, result, factor, prologue), "cpu",
                         args=[*args, c.astype(DTYPES[result])], flags=["-v", *flags])
    assert says in run.stderr, run.stderr
    expected = (c + meaning(left_meaning(a)) @ meaning(b)).astype(DTYPES[result])
    np.testing.assert_array_equal(run.results[0], expected, f"{source} {result} {factor}")


SMALL = [-2, -1, 0, 1, 2]
# The other tiles and widths of vector, where this machine can run them.
OLDEST = ["--cpu", "x86-64"] if platform.machine() == "x86_64" else []
check((45, 83, 300), False, "bf16", "f32", "%Xf = arith.extf %X : bf16 to f32", range(-99, 99))
check((45, 83, 30), True, "f16", "f32", "%Xf = arith.extf %X : f16 to f32", SMALL, flags=OLDEST)
check((31, 40, 50), True, "bf16", "bf16", "", SMALL)
check((300, 7, 9), False, "f16", "f16", "", SMALL, says="an unrolled loop")
check((31, 40, 50), False, "i8", "i8", "", range(-128, 128))
# These sums pass 2^24, where f32 would round them.
check((13, 37, 2100), False, "i8", "i32", "%Xf = arith.extsi %X : i8 to i32", [-128, -127])
check((13, 37, 600), True, "i8", "i32", "%Xf = arith.extui %X : i8 to i32", [255, 253])
check((13, 37, 600), False, "i8", "i32",
      "%Xw = arith.extsi %X : i8 to i32\n%Xf = arith.subi %Xw, %zero_point : i32",
      [-128, -127], lambda x: x - 100)
check((13, 37, 600), False, "i16", "i32", "%Xf = arith.extsi %X : i16 to i32", [-999, 1001])
check((1100, 17, 1000), False, "f32", "f32", "", SMALL, prologue="math.absf %a", left_meaning=abs,
      says="folded linalg.generic into linalg.generic")
