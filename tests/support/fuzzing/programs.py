"""Packs random programs into a module, so that they share one start of the compiler."""

import random
from dataclasses import dataclass
from typing import Any, Optional, Sequence

from .buffers import to_tensor
from .builder import DYNAMIC, INDEX, MAX_N, Builder, Type, Value, join, typed, types
from .control import declare
from .scalars import binary
from .vectors import vector_to_tensor

MAX_RESULTS = 4


@dataclass
class Program:
    name: str
    text: str
    results: list[Type]


def total(b: Builder, x: Value) -> Value:
    """A scalar that depends on every element of `x`."""
    x = b.op(f"math.sin {b.tame(x)} : {x.type}", x.type)
    if not x.type.kind:
        return x
    zero = b.constant(x.type.shaped([]), 0)
    summed = b.op(f"linalg.reduce {{arith.addf}} ins({typed([x])}) outs({typed([zero])}) "
                  f"dimensions = {list(range(len(x.type.shape)))}", zero.type)
    return b.op(f"tensor.extract {summed}[] : {zero.type}", b.real)


def observe(b: Builder) -> list[Value]:
    """What the program returns: above all, the values that nothing else uses."""
    values = [value for value in b.pool if value.type.is_float or not b.is_smooth]
    values = sorted(values, key=lambda value: not value.is_used)[-MAX_RESULTS:]
    values = [to_tensor(b, value) if value.type.kind == "memref" else
              vector_to_tensor(b, value) if value.type.kind == "vector" else value
              for value in values]
    if b.is_smooth:
        loss = total(b, values[0])
        for value in values[1:]:
            loss = binary(b, "addf", loss, total(b, value))
        return [loss]
    # These round, so nothing may be computed from them.
    if values[0].type.is_float and b.chance(0.3):
        op = b.rng.choice(["tanh", "atan", "erf", "cbrt"])
        values[0] = b.op(f"math.{op} {typed(values[:1])}", values[0].type)
    return values


def program_at(programs: Sequence[Program], line: int) -> Optional[Program]:
    """The one that has this line of their module."""
    for program in programs:
        if 0 < line <= program.text.count("\n") + 1:
            return program
        line -= program.text.count("\n") + 1
    return None


class Batch:
    """Programs that take the same arguments. The seed decides all of it."""

    def __init__(self, seed: int, size: int, is_smooth: bool) -> None:
        self.seed, self.is_smooth = seed, is_smooth
        rng = random.Random(seed)
        self.real = "f64" if is_smooth else rng.choice(["f32", "f64"])
        self.n = rng.randint(1, MAX_N)
        self.programs = [self.write(f"p{seed}_{i}") for i in range(size)]

    def parameters(self) -> list[Value]:
        shapes = [Type("i32"), Type(self.real), Type(self.real, "tensor", (DYNAMIC,)),
                  Type(self.real, "tensor", (3, 4)), Type("i32", "tensor", (4,))]
        return [Value("%n", INDEX), *(Value(f"%a{i}", type, 4) for i, type in enumerate(shapes))]

    def arguments(self, lane: int = 0) -> list[Any]:
        rng = random.Random(f"{self.seed} {lane}")

        def draw(type: Type) -> Any:
            if type.shape:
                size = self.n if type.shape[0] == DYNAMIC else type.shape[0]
                return [draw(type.shaped(type.shape[1:])) for _ in range(size)]
            return rng.uniform(-1, 1) if type.is_float and self.is_smooth else rng.randint(-4, 4)
        return [self.n, *(draw(parameter.type) for parameter in self.parameters()[1:])]

    def write(self, name: str) -> Program:
        b = Builder(name, random.Random(name), self.real, self.is_smooth)
        b.pool = self.parameters()
        b.grow(8, least=2)
        results = observe(b)
        header = (f"func.func private @{name}({declare(self.parameters())}) -> ({types(results)}) "
                  "attributes {no_inline} {")
        text = "\n".join([*b.symbols, header, *b.lines, f"return {typed(results)}", "}"])
        return Program(name, text, [result.type for result in results])

    def module(self, programs: Sequence[Program]) -> str:
        """@main returns all their results, or for smooth ones their sum."""
        b = Builder("main", random.Random(0), self.real, self.is_smooth)
        given = self.parameters()
        results = [result for program in programs for result in b.ops(
            f"func.call @{program.name}({join(given)}) : ({types(given)}) -> "
            f"({join(program.results)})", program.results)]
        # A batch needs results whose shape is the same in every lane.
        for i, result in enumerate(results):
            if DYNAMIC in result.type.shape:
                type = result.type.shaped(self.n if size == DYNAMIC else size
                                          for size in result.type.shape)
                results[i] = b.op(f"tensor.cast {typed([result])} to {type}", type)
        while self.is_smooth and len(results) > 1:
            results.append(binary(b, "addf", results.pop(), results.pop()))
        return "\n".join([*(program.text for program in programs),
                          f"func.func @main({declare(given)}) -> ({types(results)}) {{",
                          *b.lines, f"return {typed(results)}", "}\n"])
