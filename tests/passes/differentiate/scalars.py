# RUN: %python %s
"""Every scalar rule, in both modes, against finite differences."""

import derivatives

C = "complex<f64>"
UNARY = """arith.negf math.absf math.acos math.asin math.asinh math.atan math.atanh math.cbrt
    math.ceil math.cos math.cosh math.erf math.erfc math.exp math.exp2 math.expm1 math.floor
    math.log math.log10 math.log1p math.log2 math.round math.roundeven math.rsqrt math.sin math.sinh
    math.sqrt math.tan math.tanh math.trunc""".split()
BINARY = """arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf arith.minimumf
    arith.maxnumf arith.minnumf math.atan2 math.copysign math.powf""".split()
COMPLEX_UNARY = "neg conj cos exp expm1 log log1p rsqrt sign sin sqrt tan tanh".split()
COMPLEX_BINARY = "add sub mul div pow atan2".split()


def case(name, arguments, result, body):
    parameters = ", ".join(f"%{letter}: {type}" for letter, type in zip("xyz", arguments))
    return (f"func.func @{name.replace('.', '_')}({parameters}) -> {result} {{\n"
            f"{body}\nreturn %r : {result}\n}}\n")


def both_orders(op):
    """Takes each side of a choice, whatever the arguments are."""
    return case(op, ["f64"] * 2, "f64", f"""%a = {op} %x, %y : f64
        %b = {op} %y, %x : f64
        %n = arith.mulf %a, %a : f64
        %r = arith.addf %n, %b : f64""")


def negated(op, operands):
    return case(f"{op}_negative", ["f64"] * 2, "f64",
                f"%n = arith.negf %x : f64\n%r = {op} {operands} : f64")


ir = "".join([
    *(case(op, ["f64"], "f64", f"%r = {op} %x : f64") for op in UNARY),
    *(both_orders(op) for op in BINARY),
    *(case(f"c{op}", [C], C, f"%r = complex.{op} %x : {C}") for op in COMPLEX_UNARY),
    *(case(f"c{op}", [C, C], C, f"%r = complex.{op} %x, %y : {C}") for op in COMPLEX_BINARY),
    *(case(f"c{op}", [C], "f64", f"%r = complex.{op} %x : {C}")
      for op in ["abs", "angle", "re", "im"]),
    negated("math.absf", "%n"), negated("math.cbrt", "%n"), negated("arith.remf", "%n, %y"),
    negated("math.copysign", "%n, %y").replace("_negative", "_from"),
    negated("math.copysign", "%y, %n"),
    case("create", ["f64"] * 2, C, f"%r = complex.create %x, %y : {C}"),
    case("cpowi", [C, "i32"], C, f"%r = complex.powi %x, %y : {C}, i32"),
    case("fpowi", ["f64", "i32"], "f64", "%r = math.fpowi %x, %y : f64, i32"),
    case("fma", ["f64"] * 3, "f64", "%r = math.fma %x, %y, %z : f64"),
    case("math.acosh", ["f64"], "f64", "%e = math.exp %x : f64\n%r = math.acosh %e : f64"),
    case("math.sincos", ["f64"], "f64",
         "%s, %c = math.sincos %x : f64\n%r = arith.divf %s, %c : f64"),
    case("clamp", ["f64"] * 3, "f64", """%top = math.exp %z : f64
        %low = arith.negf %y : f64
        %inside = math.clampf %x to [%low, %top] : f64
        %above = math.clampf %top to [%low, %x] : f64
        %below = math.clampf %low to [%y, %top] : f64
        %swapped = math.clampf %x to [%top, %low] : f64
        %p = math.fma %inside, %above, %below : f64
        %r = arith.mulf %p, %swapped : f64"""),
    case("select", ["f64"] * 2, "f64", """%less = arith.cmpf olt, %x, %y : f64
        %a = arith.select %less, %x, %y : f64
        %b = arith.select %less, %y, %x : f64
        %r = arith.divf %a, %b : f64"""),
    case("on_tensors", ["tensor<?x2xf64>"] * 2, "tensor<?x2xf64>", """
        %s = math.sin %x : tensor<?x2xf64>
        %less = arith.cmpf olt, %s, %y : tensor<?x2xf64>
        %a = arith.select %less, %s, %y : tensor<?x2xi1>, tensor<?x2xf64>
        %r = arith.mulf %a, %x : tensor<?x2xf64>"""),
])
derivatives.check(ir)
