"""Moves of the scf, cf and func dialects, and affine loops."""

from typing import Sequence

from .builder import BOOL, INDEX, Builder, Type, Value, join, move, typed, types
from .scalars import affine_expression, binary, condition


def carried(b: Builder) -> list[Value]:
    """Values for a region to start from. Any layout among them is one that a cast can reach."""
    def fits(type: Type) -> bool:
        return ((not type.kind or not b.only_scalars) and
                not any(letter.isdigit() for letter in type.layout))
    return [b.tame(b.find(fits) or b.some("")) for _ in range(b.rng.randint(1, 3))]


def like(b: Builder, values: Sequence[Value]) -> list[Value]:
    return [b.fresh(value.type) for value in values]


def body(b: Builder, results: Sequence[Value]) -> list[Value]:
    """Fills a block, and gives what it yields."""
    b.grow(least=0)
    return [b.tame(b.need(result.type)) for result in results]


def bind(arguments: Sequence[Value], inits: Sequence[Value]) -> str:
    return join(f"{argument.name} = {init}" for argument, init in zip(arguments, inits))


def declare(arguments: Sequence[Value]) -> str:
    return join(f"{argument.name}: {argument.type}" for argument in arguments)


@move(3, scalar=True, nests=True)
def conditional(b: Builder) -> list[Value]:
    inits = carried(b)
    results = b.ops(f"scf.if {condition(b)} -> ({types(inits)}) {{", (v.type for v in inits))
    for end in ("} else {", "}"):
        with b.scope(end=end):
            b.line(f"scf.yield {typed(body(b, results))}")
    return results


@move(0.7, scalar=True, nests=True)
def switch(b: Builder) -> list[Value]:
    inits = carried(b)
    results = b.ops(f"scf.index_switch {b.below(3)} -> {types(inits)}", (v.type for v in inits))
    for label in ("case 0", "case 2", "default"):
        b.line(label + " {")
        with b.scope():
            b.line(f"scf.yield {typed(body(b, results))}")
    return results


@move(3, scalar=True, nests=True)
def counted_loop(b: Builder) -> list[Value]:
    inits = carried(b)
    counter, arguments = b.fresh(INDEX), like(b, inits)
    first, step = b.constant(INDEX, b.rng.randint(-1, 1)), b.constant(INDEX, b.rng.randint(1, 2))
    results = b.ops(f"scf.for {counter.name} = {first} to {b.below(5)} step {step} "
                    f"iter_args({bind(arguments, inits)}) -> ({types(inits)}) {{",
                    (v.type for v in inits))
    with b.scope([counter, *arguments]):
        b.line(f"scf.yield {typed(body(b, results))}")
    return results


@move(1.5, scalar=True, nests=True)
def while_loop(b: Builder) -> list[Value]:
    inits, exits = [b.below(4), *carried(b)], carried(b)
    before, after = like(b, inits), like(b, [inits[0], *exits])
    results = b.ops(f"scf.while ({bind(before, inits)}) : ({types(inits)}) -> ({types(after)}) {{",
                    (v.type for v in after))
    with b.scope(before, end=f"}} do {{\n^bb0({declare(after)}):"):
        more = b.op(f"arith.cmpi sgt, {before[0]}, {b.constant(INDEX, 0)} : index", BOOL)
        b.line(f"scf.condition({more}) {typed([before[0], *body(b, exits)])}")
    with b.scope(after):
        left = binary(b, "subi", after[0], b.constant(INDEX, 1))
        b.line(f"scf.yield {typed([left, *body(b, inits[1:])])}")
    return results


@move(0.7, nests=True)
def parallel_sum(b: Builder) -> list[Value]:
    init, counter = b.tame(b.need(b.real)), b.fresh(INDEX)
    zero, one = b.constant(INDEX, 0), b.constant(INDEX, 1)
    result = b.op(f"scf.parallel ({counter.name}) = ({zero}) to ({b.below(5)}) step ({one}) "
                  f"init ({init}) -> {b.real} {{", b.real, 5 * b.limit)
    with b.scope([counter], only_scalars=True):
        x, y = like(b, [init, init])
        b.line(f"scf.reduce({typed(body(b, [init]))}) {{\n^bb0({declare([x, y])}):")
        b.line(f"scf.reduce.return {typed([binary(b, 'addf', x, y)])}\n}}")
    return [result]


@move(1.5, nests=True)
def affine_loop(b: Builder) -> list[Value]:
    inits = carried(b)
    counter, arguments = b.fresh(INDEX), like(b, inits)
    end = b.rng.choice(["0", "1", "3", "min affine_map<()[s0] -> (s0, 4)>()[%n]"])
    results = b.ops(f"affine.for {counter.name} = 0 to {end} step {b.rng.randint(1, 2)} "
                    f"iter_args({bind(arguments, inits)}) -> ({types(inits)}) {{",
                    (v.type for v in inits))
    with b.scope([counter, *arguments]):
        buffer = b.some("memref", lambda type: min(type.shape) > 0)

        def place() -> str:
            subscripts = (f"{affine_expression(b, [counter.name], 1)} mod {size}"
                          for size in buffer.type.shape)
            return f"{buffer}[{join(subscripts)}] : {buffer.type}"
        b.pool.append(b.op(f"affine.load {place()}", buffer.type.scalar))
        yielded = body(b, results)
        stored = b.tame(b.need(buffer.type.scalar))
        inside = f"{affine_expression(b, ['d0', 's0'])} {b.rng.choice(['>=', '=='])} 0"
        b.line(f"affine.if affine_set<(d0)[s0] : ({inside})>({counter})[%n] {{")
        b.line(f"affine.store {stored}, {place()}\n}}")
        b.line(f"affine.yield {typed(yielded)}")
    return results


def branch(b: Builder, results: Sequence[Value]) -> list[Value]:
    """A diamond, or a loop of blocks. Gives the arguments of the block after it."""
    inits, exits, counter = body(b, results), like(b, results), b.fresh(INDEX)
    if b.chance():
        b.line(f"cf.cond_br {condition(b)}, ^side, ^exit({typed(inits)})\n^side:")
        with b.scope(end=f"^exit({declare(exits)}):"):
            b.line(f"cf.br ^exit({typed(body(b, results))})")
        return exits
    arguments = like(b, results)
    b.line(f"cf.br ^loop({typed([b.below(4), *inits])})\n^loop({declare([counter, *arguments])}):")
    with b.scope([counter, *arguments], end=f"^exit({declare(exits)}):"):
        more = b.op(f"arith.cmpi sgt, {counter}, {b.constant(INDEX, 0)} : index", BOOL)
        left = binary(b, "subi", counter, b.constant(INDEX, 1))
        b.line(f"cf.cond_br {more}, ^loop({typed([left, *body(b, results)])}), "
               f"^exit({typed(arguments)})")
    return exits


@move(2.5, nests=True)
def call(b: Builder) -> list[Value]:
    operands, wanted = carried(b), carried(b)
    arguments = [Value("%n", INDEX), *like(b, operands)]
    name = f"@{b.name}_{b.names}"
    outer = b.lines, b.pool
    attributes = "attributes {no_inline} " if b.chance(0.3) else ""
    b.lines = [f"func.func private {name}({declare(arguments)}) -> ({types(wanted)}) "
               f"{attributes}{{"]
    b.pool = []
    with b.scope(arguments):
        if b.chance(0.4):
            exits = branch(b, wanted)
            b.pool += exits
        b.line(f"return {typed(body(b, wanted))}")
    b.symbols.append("\n".join(b.lines))
    b.lines, b.pool = outer
    return b.ops(f"func.call {name}(%n, {join(operands)}) : ({types(arguments)}) -> "
                 f"({types(wanted)})", (v.type for v in wanted))
