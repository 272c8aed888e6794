"""Short chains of scalar ops on edge values, which is where unsound folds show.

Each op has a model here that says where it is defined. A module runs many chains, each on all the
pairs of edge values for which it is. For integers the model also gives the answer, and so checks
the interpreter in turn.
"""

import itertools
import math
import operator
import random
from dataclasses import dataclass
from typing import Any, Callable, Iterator, Optional, Sequence

WIDTHS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64, "index": 64}
COMPLEX = "complex<f64>"
SPECIAL = {"f32": {"inf": "0x7F800000", "-inf": "0xFF800000", "nan": "0x7FC00000"},
           "f64": {"inf": "0x7FF0000000000000", "-inf": "0xFFF0000000000000",
                   "nan": "0x7FF8000000000000"}}
# An op's result that the model does not know.
UNKNOWN = object()


def edges(type: str) -> list[Any]:
    if type == COMPLEX:
        return [[0.0, 0.0], [-0.0, -0.0], [1.0, 0.0], [-1.0, 4.0], [0.5, -0.0], [1e-17, 1e-17]]
    if type in SPECIAL:
        return [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, -2.5, 2.0 ** -60, 2.0 ** 60, math.inf, -math.inf,
                math.nan]
    top = 1 << WIDTHS[type] - 1
    wanted = [0, 1, -1, 2, -2, 7, top - 1, -top, 1 - top, top // 2, 1 << WIDTHS[type] // 2]
    return sorted({wrap(number, type) for number in wanted})


def wrap(number: int, type: str) -> int:
    top = 1 << WIDTHS[type] - 1
    return (number + top) % (2 * top) - top


def unsigned(number: int, type: str) -> int:
    return number % (1 << WIDTHS[type])


@dataclass
class Op:
    # With {0} and {1} for the operands.
    text: str
    operands: list[str]
    result: str
    # None where the op is undefined or poison. An op without a model is defined everywhere.
    model: Optional[Callable[..., Optional[int]]] = None
    is_partial: bool = False


def toward_zero(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def integer_ops(t: str) -> Iterator[Op]:
    def binary(name: str, function: Callable[[int, int], int], is_signed: bool = True,
               defined: Optional[Callable[[int, int], bool]] = None, flag: str = "") -> Op:
        def model(*pair: int) -> Optional[int]:
            a, b = pair if is_signed else (unsigned(number, t) for number in pair)
            return None if defined and not defined(a, b) else wrap(function(a, b), t)
        suffix = "" if name.startswith("index.") else f" {flag} : {t}"
        return Op(f"{name} {{0}}, {{1}}{suffix}", [t, t], t, model, bool(defined))

    def both(arith: str, index: str, *rest: Any) -> list[Op]:
        names = [f"arith.{arith}"] + [f"index.{index}"] * (t == "index")
        return [binary(name, *rest) for name in names]

    def divides(a: int, b: int) -> bool:
        return b != 0 and (a, b) != (-1 << WIDTHS[t] - 1, -1)

    def shifts(_: int, b: int) -> bool:
        return 0 <= b < WIDTHS[t]

    def fits(f: Callable[[int, int], int], cut: Callable[[int, str], int]) -> Any:
        return lambda a, b: cut(f(a, b), t) == f(a, b)

    for name, f in (("add", operator.add), ("sub", operator.sub), ("mul", operator.mul)):
        yield from both(name + "i", name, f)
        yield binary(f"arith.{name}i", f, True, fits(f, wrap), "overflow<nsw>")
        yield binary(f"arith.{name}i", f, False, fits(f, unsigned), "overflow<nuw>")
    for name, f in (("and", operator.and_), ("or", operator.or_), ("xor", operator.xor)):
        yield from both(name + "i", name, f)
    yield from both("shli", "shl", operator.lshift, True, shifts)
    yield from both("floordivsi", "floordivs", operator.floordiv, True, divides)
    signed: list[tuple[str, Any, Any]] = [
        ("max", max, None), ("min", min, None), ("shr", operator.rshift, shifts),
        ("div", toward_zero, divides), ("ceildiv", lambda a, b: -(-a // b), divides),
        ("rem", lambda a, b: a - b * toward_zero(a, b), divides)]
    for (name, f, defined), sign in itertools.product(signed, "su"):
        yield from both(f"{name}{sign}i", name + sign, f, sign == "s", defined)
    for name in ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"):
        def compare(*pair: int, name: str = name) -> int:
            read = unsigned if name[0] == "u" else wrap
            return -int(getattr(operator, name[-2:])(*(read(number, t) for number in pair)))
        yield Op(f"arith.cmpi {name}, {{0}}, {{1}} : {t}", [t, t], "i1", compare)
        if t == "index":
            yield Op(f"index.cmp {name}({{0}}, {{1}})", [t, t], "i1", compare)
    yield Op(f"arith.select {{0}}, {{1}}, {{2}} : {t}", ["i1", t, t], t,
             lambda c, a, b: int(a if c else b))
    yield Op(f"math.absi {{0}} : {t}", [t], t, lambda a: wrap(abs(a), t))
    yield Op(f"math.ctlz {{0}} : {t}", [t], t,
             lambda a: wrap(WIDTHS[t] - unsigned(a, t).bit_length(), t))


def integer_casts(t: str, to: str) -> Iterator[Op]:
    def cast(name: str, read: Callable[[int, str], int], flag: str = "") -> Op:
        def model(a: int) -> Optional[int]:
            return None if flag and read(a, to) != read(a, t) else wrap(read(a, t), to)
        return Op(f"{name} {{0}} {flag} : {t} to {to}", [t], to, model, bool(flag))

    if "index" in (t, to):
        yield from (cast("arith.index_cast", wrap), cast("arith.index_castui", unsigned),
                    cast("index.casts", wrap), cast("index.castu", unsigned))
    elif WIDTHS[t] < WIDTHS[to]:
        yield from (cast("arith.extsi", wrap), cast("arith.extui", unsigned))
    else:
        yield from (cast("arith.trunci", wrap), cast("arith.trunci", wrap, "overflow<nsw>"),
                    cast("arith.trunci", unsigned, "overflow<nuw>"))


def float_ops(t: str) -> Iterator[Op]:
    """All are exact, so no later op can magnify a difference in rounding."""
    for name in ("arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.remf",
                 "arith.maximumf", "arith.minimumf"):
        yield Op(f"{name} {{0}}, {{1}} : {t}", [t, t], t)
    for name in ("arith.negf", "math.absf", "math.ceil", "math.floor", "math.round",
                 "math.roundeven", "math.trunc", "math.sqrt"):
        yield Op(f"{name} {{0}} : {t}", [t], t)
    for name in ("oeq", "one", "olt", "oge", "ord", "ueq", "une", "ule", "ugt", "uno"):
        yield Op(f"arith.cmpf {name}, {{0}}, {{1}} : {t}", [t, t], "i1")
    for name in ("isnan", "isinf", "isfinite"):
        yield Op(f"math.{name} {{0}} : {t}", [t], "i1")
    yield Op(f"arith.select {{0}}, {{1}}, {{2}} : {t}", ["i1", t, t], t)
    for integer in ("i1", "i32", "i64"):
        yield from (Op(f"arith.{sign}itofp {{0}} : {integer} to {t}", [integer], t)
                    for sign in "su")
    yield Op(f"arith.fptosi {{0}} : {t} to i32", [t], "i32",
             lambda a: int(a) if abs(a) < 2 ** 31 else None, True)


def all_ops() -> list[Op]:
    return [*(op for t in WIDTHS for op in integer_ops(t)),
            *(op for pair in itertools.permutations(WIDTHS, 2) for op in integer_casts(*pair)),
            *float_ops("f32"), *float_ops("f64"),
            Op("arith.extf {0} : f32 to f64", ["f32"], "f64"),
            Op("arith.truncf {0} : f64 to f32", ["f64"], "f32"),
            *(Op(f"complex.{name} {{0}}, {{1}} : {COMPLEX}", [COMPLEX] * 2, COMPLEX)
              for name in ("add", "sub")),
            *(Op(f"complex.{name} {{0}} : {COMPLEX}", [COMPLEX], result) for name, result in
              (("neg", COMPLEX), ("conj", COMPLEX), ("re", "f64"), ("im", "f64")))]


OPS = all_ops()
# Every op that can take the result of another.
PAIRS = [(first, second) for first in OPS for second in OPS if first.result in second.operands]


def literal(type: str, value: Any) -> str:
    if type == COMPLEX:
        return f"complex.constant [{value[0]:.17e}, {value[1]:.17e}] : {type}"
    if type in SPECIAL:
        return f"arith.constant {SPECIAL[type].get(str(value), f'{value:.17e}')} : {type}"
    return f"arith.constant {str(bool(value)).lower() if type == 'i1' else f'{value} : {type}'}"


def evaluate(op: Op, operands: Sequence[Any]) -> Any:
    if None in operands or (UNKNOWN in operands and op.is_partial):
        return None
    return op.model(*operands) if op.model and UNKNOWN not in operands else UNKNOWN


class Chain:
    """Two ops, and now and then a third. Their other operands are earlier values or constants."""

    def __init__(self, ops: Sequence[Op], rng: random.Random) -> None:
        if rng.random() < 0.3:
            ops = [*ops, rng.choice([op for op in OPS if ops[-1].result in op.operands])]
        self.input, self.result = ops[0].operands[-1], ops[-1].result
        self.pairs = list(itertools.product(edges(self.input), repeat=2))
        self.lines: list[str] = []
        # Each value's type, and what it holds for each pair.
        self.values = {name: (self.input, [pair[i] for pair in self.pairs])
                       for i, name in enumerate(["%x", "%y"])}
        self.last = ""
        for op in ops:
            operands = [self.choose(type, rng) for type in op.operands]
            if self.last:
                operands[rng.choice([i for i, type in enumerate(op.operands)
                                     if type == self.values[self.last][0]])] = self.last
            self.last = self.define(op.text.format(*operands), op.result, [
                evaluate(op, given) for given in zip(*(self.values[v][1] for v in operands))])
        self.expected = self.values[self.last][1]

    def define(self, text: str, type: str, held: list[Any]) -> str:
        name = f"%v{len(self.values)}"
        self.lines.append(f"{name} = {text}")
        self.values[name] = type, held
        return name

    def choose(self, type: str, rng: random.Random) -> str:
        earlier = [name for name, value in self.values.items() if value[0] == type]
        if earlier and rng.random() < 0.65:
            return rng.choice(earlier)
        value = rng.choice(edges(type))
        return self.define(literal(type, value), type, [value] * len(self.pairs))


def draw_chains(seed: int, share: float) -> Iterator[Chain]:
    """One for each of that share of the pairs. Those with the same input type come together."""
    rng = random.Random(seed)
    for pair in sorted(rng.sample(PAIRS, round(share * len(PAIRS))),
                       key=lambda pair: pair[0].operands[-1]):
        yield Chain(pair, rng)


def pack(chains: Sequence[Chain]) -> tuple[str, list[Any]]:
    """A module and its arguments, for chains with one input type.

    Row k of the table for its result type gets what chain k gives for each pair.
    """
    input, count = chains[0].input, len(chains[0].pairs)
    inputs, grid = f"memref<{count}x{input}>", f"{len(chains)}x{count}"
    tables = sorted({chain.result for chain in chains})
    parameters = "".join(f", %table{i}: memref<{grid}x{type}>" for i, type in enumerate(tables))
    lines = [f"func.func @main(%xs: {inputs}, %ys: {inputs}, %defined: memref<{grid}xi1>"
             f"{parameters}) {{", f"affine.for %j = 0 to {count} {{",
             f"%x = memref.load %xs[%j] : {inputs}", f"%y = memref.load %ys[%j] : {inputs}"]
    for k, chain in enumerate(chains):
        lines += [f"%defined{k} = affine.load %defined[{k}, %j] : memref<{grid}xi1>",
                  f"scf.if %defined{k} {{", *chain.lines,
                  f"affine.store {chain.last}, %table{tables.index(chain.result)}[{k}, %j] : "
                  f"memref<{grid}x{chain.result}>", "}"]
    columns = [str([bool(x) if input == "i1" else x for x in column]).lower()
               for column in zip(*chains[0].pairs)]
    defined = [[int(value is not None) for value in chain.expected] for chain in chains]
    return "\n".join([*lines, "}", "return", "}\n"]), [
        *columns, str(defined).replace(" ", ""), *["random:1"] * len(tables)]


def read_rows(chains: Sequence[Chain], report: Any) -> list[Any]:
    """What each chain gave where it is defined, from the JSON of a call of their module."""
    tables, written = sorted({chain.result for chain in chains}), report.get("written_args", {})
    rows = []
    for k, chain in enumerate(chains):
        table = written.get(str(3 + tables.index(chain.result)))
        rows.append([None if expected is None or not table else table[k][j]
                     for j, expected in enumerate(chain.expected)])
    return rows
