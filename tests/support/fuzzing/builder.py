"""Writes the body of a random function that has no undefined behaviour and one right answer.

Floats hold whole numbers, and each value knows a bound on their size, so no sum or product ever
rounds and any order of evaluation is exact. A smooth program, which is for differentiating, has
no comparison or kink in its floats instead. Every dynamic size is the argument %n.
"""

import math
import random
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Callable, Iterable, Iterator, Optional, Sequence

DYNAMIC = -1
MAX_N = 9
WIDTHS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64, "index": 64}
Shape = tuple[int, ...]


def spell_size(size: int, dynamic: str = "%n") -> str:
    return dynamic if size == DYNAMIC else str(size)


def join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def count(shape: Iterable[int]) -> int:
    """At most this many elements."""
    return math.prod(MAX_N if size == DYNAMIC else size for size in shape)


@dataclass(frozen=True)
class Type:
    element: str
    # "tensor", "memref" or "vector"; empty for a scalar.
    kind: str = ""
    shape: Shape = ()
    layout: str = ""

    def __str__(self) -> str:
        sizes = "".join(spell_size(size, "?") + "x" for size in self.shape)
        layout = f", {self.layout}" if self.layout else ""
        return f"{self.kind}<{sizes}{self.element}{layout}>" if self.kind else self.element

    @property
    def is_float(self) -> bool:
        return self.element[0] == "f"

    @property
    def scalar(self) -> "Type":
        return Type(self.element)

    @property
    def dynamic_sizes(self) -> str:
        return join(["%n"] * self.shape.count(DYNAMIC))

    def shaped(self, shape: Iterable[int], kind: str = "") -> "Type":
        return Type(self.element, kind or self.kind, tuple(shape))

    def of(self, element: str) -> "Type":
        return replace(self, element=element)


INDEX, BOOL = Type("index"), Type("i1")


@dataclass
class Value:
    name: str
    type: Type
    # No float in it is larger.
    bound: float = 0
    is_used: bool = False

    def __str__(self) -> str:
        self.is_used = True
        return self.name


def types(values: Iterable[Value]) -> str:
    return join(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    return f"{join(values)} : {types(values)}" if values else ""


@dataclass
class Move:
    """Adds a few ops, and returns the values that later ones may use."""

    run: Callable[["Builder"], Sequence[Value]]
    weight: float
    # Whether it may stand in the body of a structured op.
    is_scalar: bool
    is_smooth: bool
    nests: bool


MOVES: list[Move] = []
MoveFunction = Callable[["Builder"], Sequence[Value]]


def move(weight: float = 1, *, scalar: bool = False, smooth: bool = True,
         nests: bool = False) -> Callable[[MoveFunction], MoveFunction]:
    def register(run: MoveFunction) -> MoveFunction:
        MOVES.append(Move(run, weight, scalar, smooth, nests))
        return run
    return register


class Builder:
    def __init__(self, name: str, rng: random.Random, real: str, is_smooth: bool) -> None:
        self.name, self.rng, self.is_smooth = name, rng, is_smooth
        self.real = Type(real)
        # What is multiplied, stored or carried round a loop is no larger.
        self.limit = 4 if is_smooth else 256
        self.lines: list[str] = []
        # Finished functions and globals that the body refers to.
        self.symbols: list[str] = []
        self.pool: list[Value] = []
        self.depth = self.names = 0
        self.only_scalars = False
        # Each program leans to a few dialects, so that their ops meet.
        taste = {module: rng.choice([0.1, 1, 3])
                 for module in sorted({move.run.__module__ for move in MOVES})}
        self.moves = [(move, move.weight * taste[move.run.__module__])
                      for move in sorted(MOVES, key=lambda move: move.run.__name__)
                      if move.is_smooth or not is_smooth]

    def chance(self, probability: float = 0.5) -> bool:
        return self.rng.random() < probability

    def fresh(self, type: Type, bound: Optional[float] = None) -> Value:
        self.names += 1
        return Value(f"%v{self.names}", type, self.limit if bound is None else bound)

    def line(self, text: str) -> None:
        self.lines.append(text)

    def op(self, text: str, type: Type, bound: Optional[float] = None) -> Value:
        result = self.fresh(type, bound)
        self.line(f"{result.name} = {text}")
        return result

    def ops(self, text: str, result_types: Iterable[Type]) -> list[Value]:
        results = [self.fresh(type) for type in result_types]
        self.line(f"{join(result.name for result in results)} = {text}" if results else text)
        return results

    @contextmanager
    def scope(self, arguments: Iterable[Value] = (), only_scalars: bool = False,
              end: str = "}") -> Iterator[None]:
        outer = self.pool, self.only_scalars
        self.pool = [*self.pool, *arguments]
        self.only_scalars |= only_scalars
        self.depth += 1
        yield
        self.depth -= 1
        self.pool, self.only_scalars = outer
        self.line(end)

    def grow(self, most: int = 3, least: int = 1) -> None:
        moves, weights = zip(*((move, weight) for move, weight in self.moves
                               if (move.is_scalar or not self.only_scalars)
                               and (self.depth < 2 or not move.nests)))
        for chosen in self.rng.choices(moves, weights, k=self.rng.randint(least, most)):
            self.pool += chosen.run(self)

    def find(self, accept: Callable[[Type], bool]) -> Optional[Value]:
        """Prefers what is recent and still unused, so that little is dead."""
        found = [value for value in self.pool if accept(value.type)]
        weights = [(i + 1) * (1 if value.is_used else 6) for i, value in enumerate(found)]
        return self.rng.choices(found, weights)[0] if found else None

    def need(self, type: Type) -> Value:
        found = self.find(lambda other: other == type) if self.chance(0.85) else None
        return found or self.create(type)

    def some(self, kind: str, accept: Callable[[Type], bool] = lambda _: True) -> Value:
        """A value of that kind, whose type `accept` takes."""
        found = self.find(lambda type: type.kind == kind and accept(type))
        while not found:
            type = self.random_type(kind)
            found = self.create(type) if accept(type) else None
        return found

    def random_type(self, kind: str) -> Type:
        element = self.real.element if self.chance(0.7) else "i32"
        if not kind:
            return Type(element if self.chance() else self.rng.choice(list(WIDTHS)))
        sizes = [1, 2, 3, 4, 4] if kind == "vector" else [1, 2, 3, 4, 4, 6, 17, DYNAMIC, DYNAMIC]
        shape = tuple(self.rng.choices(sizes, k=self.rng.choice([1, 1, 2, 2, 2, 3])))
        return Type(element, kind, shape) if count(shape) <= 200 else self.random_type(kind)

    def literal(self, type: Type, number: Optional[int] = None) -> str:
        if type.is_float:
            return f"{self.rng.randint(-4, 4) if number is None else number}.0"
        top = 1 << WIDTHS[type.element] - 1
        if number is None:
            number = self.rng.choice([0, 1, -1, 2, 3, 7, -5, top - 1, -top, top // 2])
        return ["false", "true"][number & 1] if type.element == "i1" else str(number)

    def constant(self, type: Type, number: Optional[int] = None) -> Value:
        """The same number everywhere."""
        literal, bound = self.literal(type, number), 4 if number is None else abs(number)
        if DYNAMIC in type.shape:
            scalar = self.constant(type.scalar, number)
            return self.op(f"tensor.splat {scalar}[{type.dynamic_sizes}] : {type}", type, bound)
        if type == BOOL:
            return self.op(f"arith.constant {literal}", type)
        literal = f"dense<{literal}>" if type.kind else literal
        return self.op(f"arith.constant {literal} : {type}", type, bound)

    def dense(self, type: Type) -> str:
        def nest(shape: Shape) -> str:
            return f"[{join(nest(shape[1:]) for _ in range(shape[0]))}]" if shape else \
                self.literal(type)
        return f"dense<{nest(type.shape)}>"

    def empty(self, type: Type) -> Value:
        op = "memref.alloc" if type.kind == "memref" else "tensor.empty"
        return self.op(f"{op}({type.dynamic_sizes}) : {type}", type)

    def fill(self, target: Value) -> Value:
        scalar = self.tame(self.need(target.type.scalar))
        text = f"linalg.fill ins({typed([scalar])}) outs({typed([target])})"
        if target.type.kind == "tensor":
            return self.op(f"{text} -> {target.type}", target.type, scalar.bound)
        self.line(text)
        return target

    def create(self, type: Type) -> Value:
        if type.layout:
            plain = self.create(type.shaped(type.shape))
            return self.op(f"memref.cast {typed([plain])} to {type}", type)
        if type.kind == "memref" or DYNAMIC in type.shape or \
                (type.kind == "tensor" and self.chance(0.3)):
            return self.fill(self.empty(type))
        if type.kind and self.chance(0.8):
            return self.op(f"arith.constant {self.dense(type)} : {type}", type, 4)
        return self.constant(type)

    def tame(self, value: Value) -> Value:
        """`value`, or one made from it that is within the limit."""
        type = value.type
        if not type.is_float or value.bound <= self.limit:
            return value
        if self.is_smooth:
            return self.op(f"math.sin {value} : {type}", type, 1)
        low, high = self.constant(type, -self.limit), self.constant(type, self.limit)
        above = self.op(f"arith.maximumf {value}, {low} : {type}", type)
        return self.op(f"arith.minimumf {above}, {high} : {type}", type)

    def below(self, size: int) -> Value:
        """An index into a dimension of that size."""
        if self.chance(0.4):
            return self.constant(INDEX, self.rng.randrange(max(size, 1)))
        end = "%n" if size == DYNAMIC else self.constant(INDEX, size)
        return self.op(f"arith.remui {self.need(INDEX)}, {end} : index", INDEX)

    def indices(self, shape: Shape) -> str:
        return join(self.below(size) for size in shape)

    def window(self, shape: Shape, sizes: Optional[Shape] = None,
               is_static: bool = False) -> tuple[list[object], Shape, list[int]]:
        """The offsets, sizes and strides of a slice that is inside `shape`."""
        offsets: list[object] = []
        sizes = sizes or tuple(self.rng.choice([1, DYNAMIC]) if size == DYNAMIC
                               else self.rng.randint(1, size) for size in shape)
        strides = []
        for whole, size in zip(shape, sizes):
            strides.append(2 if 0 < 2 * size - 1 <= whole and self.chance(0.3) else 1)
            room = 1 if whole == DYNAMIC else whole - (size - 1) * strides[-1]
            offsets.append(self.rng.randrange(room) if is_static or self.chance(0.7)
                           else self.below(room))
        return offsets, sizes, strides


def spell_window(offsets: Sequence[object], sizes: Shape, strides: Sequence[int]) -> str:
    return f"[{join(offsets)}] [{join(map(spell_size, sizes))}] [{join(strides)}]"
