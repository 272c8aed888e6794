"""Moves of the arith, math, index, complex and ub dialects, and affine arithmetic."""

from .builder import BOOL, INDEX, WIDTHS, Builder, Type, Value, join, move, typed

PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def binary(b: Builder, op: str, x: Value, y: Value, bound: float = 0) -> Value:
    return b.op(f"arith.{op} {x}, {y} : {x.type}", x.type, bound)


def combine(b: Builder, x: Value, y: Value) -> Value:
    """An elementwise op of two values that have one type."""
    type = x.type
    if type.is_float:
        x, y = b.tame(x), b.tame(y)
        op = b.rng.choice(["addf", "subf", "mulf"] * 2 +
                          ([] if b.is_smooth else ["maximumf", "minimumf", "maxnumf"]))
        return binary(b, op, x, y, x.bound * y.bound if op == "mulf" else x.bound + y.bound)
    if type.element == "i1" or b.chance(0.7):
        return binary(b, b.rng.choice(["addi", "subi", "muli", "andi", "ori", "xori", "maxsi",
                                       "minsi", "maxui", "minui"]), x, y)
    small = binary(b, "andi", y, b.constant(type, 7))
    if b.chance(0.4):
        return binary(b, b.rng.choice(["shli", "shrsi", "shrui"]), x, small)
    divisor = binary(b, "addi", small, b.constant(type, b.rng.choice([1, 2, -9])))
    return binary(b, b.rng.choice(["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui",
                                   "floordivsi"]), x, divisor)


def compare(b: Builder, x: Value, y: Value) -> Value:
    floats = ["oeq", "one", "olt", "ole", "ugt", "uge"]
    op = f"cmpf {b.rng.choice(floats)}" if x.type.is_float else f"cmpi {b.rng.choice(PREDICATES)}"
    return b.op(f"arith.{op}, {x}, {y} : {x.type}", x.type.of("i1"))


def condition(b: Builder) -> Value:
    x = b.some("", lambda type: not (type.is_float and b.is_smooth))
    return x if x.type == BOOL else compare(b, x, b.need(x.type))


def elementwise(b: Builder, x: Value) -> Value:
    type = x.type
    if b.chance(0.7):
        return combine(b, x, b.need(type))
    if type.is_float and b.is_smooth:
        op = b.rng.choice(["sin", "cos", "tanh", "atan", "erf"])
        return b.op(f"math.{op} {b.tame(x)} : {type}", type, 2)
    if b.chance():
        y, z = b.need(type), b.need(type)
        mask = compare(b, x, y)
        return b.op(f"arith.select {mask}, {x}, {z} : {mask.type}, {type}", type,
                    max(x.bound, z.bound))
    ops = ["arith.negf", "math.absf", "math.floor", "math.roundeven"] if type.is_float else \
        ["math.absi", "math.ctlz", "math.cttz", "math.ctpop"]
    return b.op(f"{b.rng.choice(ops)} {x} : {type}", type, x.bound)


def convert(b: Builder, x: Value, element: str) -> Value:
    """To another element type. In a smooth program, a float does not become an integer."""
    source, to = x.type, x.type.of(element)
    if source == to:
        return x
    if source.is_float:
        if b.is_smooth:
            return b.need(to)
        whole = source.of("i32")
        return convert(b, b.op(f"arith.fptosi {typed([x])} to {whole}", whole), element)
    if to.is_float:
        small = binary(b, "remsi", convert(b, x, "i32"), b.constant(source.of("i32"), 5))
        return b.op(f"arith.sitofp {typed([small])} to {to}", to, 4)
    if "index" in (source.element, element):
        op = b.rng.choice(["index_cast", "index_castui"])
    else:
        op = "trunci" if WIDTHS[element] < WIDTHS[source.element] else \
            b.rng.choice(["extsi", "extui"])
    return b.op(f"arith.{op} {typed([x])} to {to}", to)


def affine_expression(b: Builder, names: list[str], depth: int = 2) -> str:
    if depth == 0:
        return b.rng.choice(names)
    left, number = affine_expression(b, names, depth - 1), b.rng.randint(1, 5)
    right = b.rng.choice([f"+ {affine_expression(b, names, depth - 1)}", f"- {number}",
                          f"* {number - 3}", f"mod {number}", f"floordiv {number}",
                          f"ceildiv {number}"])
    return f"({left} {right})"


@move(6, scalar=True)
def scalar_arithmetic(b: Builder) -> list[Value]:
    return [elementwise(b, b.some(""))]


@move(2, scalar=True)
def scalar_cast(b: Builder) -> list[Value]:
    return [convert(b, b.some(""), b.random_type("").element)]


@move(scalar=True)
def multiply_and_add(b: Builder) -> list[Value]:
    x, y, z = (b.tame(b.need(b.real)) for _ in range(3))
    return [b.op(f"math.fma {x}, {y}, {z} : {b.real}", b.real, x.bound * y.bound + z.bound)]


@move(0.5, scalar=True)
def extended_arithmetic(b: Builder) -> list[Value]:
    type = Type(b.rng.choice(["i8", "i32", "i64"]))
    op = b.rng.choice(["mulsi_extended", "mului_extended"])
    return b.ops(f"arith.{op} {b.need(type)}, {b.need(type)} : {type}", [type, type])


@move(scalar=True)
def index_arithmetic(b: Builder) -> list[Value]:
    x, y = b.need(INDEX), b.need(INDEX)
    op = b.rng.choice(["add", "sub", "mul", "maxs", "minu", "xor", "cmp", "divs", "ceildivs",
                       "floordivs", "rems", "ceildivu"])
    if op == "cmp":
        return [b.op(f"index.cmp {b.rng.choice(PREDICATES)}({x}, {y})", BOOL)]
    return [b.op(f"index.{op} {x}, {'%n' if 'div' in op or op == 'rems' else y}", INDEX)]


@move(1.5, scalar=True)
def affine_arithmetic(b: Builder) -> list[Value]:
    x, y = b.below(12), b.below(5)
    op = b.rng.choice(["apply", "apply", "min", "max", "delinearize_index", "linearize_index"])
    if op == "delinearize_index":
        return b.ops(f"affine.{op} {x} into (3, 4) : index, index", [INDEX, INDEX])
    if op == "linearize_index":
        return [b.op(f"affine.{op} disjoint [{x}, {y}] by (12, 5) : index", INDEX)]
    results = join(affine_expression(b, ["d0", "d1", "s0"]) for _ in range(1 + (op != "apply")))
    return [b.op(f"affine.{op} affine_map<(d0, d1)[s0] -> ({results})>({x}, {y})[%n]", INDEX)]


@move(0.7, scalar=True)
def complex_arithmetic(b: Builder) -> list[Value]:
    type = Type(f"complex<{b.real}>")
    x, y = (b.op(f"complex.create {b.tame(b.need(b.real))}, {b.tame(b.need(b.real))} : {type}",
                 type) for _ in range(2))
    if b.chance():
        x = b.op(f"complex.{b.rng.choice(['neg', 'conj'])} {x} : {type}", type)
    z = b.op(f"complex.{b.rng.choice(['add', 'sub', 'mul'])} {x}, {y} : {type}", type)
    return [b.op(f"complex.{part} {z} : {type}", b.real, 2 * b.limit ** 2) for part in ("re", "im")]


@move(0.3, scalar=True)
def unchosen_poison(b: Builder) -> list[Value]:
    x = b.some("")
    poison = b.op(f"ub.poison : {x.type}", x.type)
    never = b.op(f"arith.cmpi eq, %n, {b.constant(INDEX, 0)} : index", BOOL)
    return [b.op(f"arith.select {never}, {poison}, {x} : {x.type}", x.type, x.bound)]
