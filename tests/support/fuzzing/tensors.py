"""Moves of the tensor dialect, and of linalg on tensors."""

import math
from typing import Iterable, Sequence

from .builder import (DYNAMIC, INDEX, Builder, Type, Value, count, join, move, spell_size,
                      spell_window, typed)
from .control import body, declare
from .scalars import binary, combine, convert, elementwise


def is_static(type: Type) -> bool:
    return DYNAMIC not in type.shape


def destination(b: Builder, type: Type) -> Value:
    """For an op that overwrites all of it."""
    return b.empty(type) if b.chance(0.6) else b.need(type)


def affine_map(rank: int, subscripts: Iterable[str]) -> str:
    return f"affine_map<({join(f'd{i}' for i in range(rank))}) -> ({join(subscripts)})>"


def generic(b: Builder, first: Value, out: Value, kept: Sequence[int]) -> Value:
    """Loops over `first`. `out` has the loops in `kept`, and is summed into over the others."""
    shape, rank = first.type.shape, len(first.type.shape)
    inputs, maps = [first], [affine_map(rank, (f"d{i}" for i in range(rank)))]
    while first.type.kind == "tensor" and len(inputs) < 3 and b.chance(0.6):
        loops = b.rng.sample(range(rank), b.rng.randint(1, rank)) if b.chance() else range(rank)
        inputs.append(b.need(first.type.shaped(shape[i] for i in loops)))
        maps.append(affine_map(rank, (f"{shape[i] - 1} - d{i}" if shape[i] > 0 and b.chance(0.1)
                                      else f"d{i}" for i in loops)))
    maps.append(affine_map(rank, (f"d{i}" for i in kept)))
    iterators = ('"parallel"' if i in kept else '"reduction"' for i in range(rank))
    results = b.ops(f"linalg.generic {{indexing_maps = [{join(maps)}], iterator_types = "
                    f"[{join(iterators)}]}} ins({typed(inputs)}) outs({typed([out])}) {{",
                    [out.type] if out.type.kind == "tensor" else [])
    *elements, old = [b.fresh(v.type.scalar, v.bound) for v in (*inputs, out)]
    b.line(f"^bb0({declare([*elements, old])}):")
    with b.scope(elements, only_scalars=True, end=f"}} -> {out.type}" if results else "}"):
        if b.chance(0.4):
            b.pool.append(b.op(f"linalg.index {b.rng.randrange(rank)} : index", INDEX))
        b.grow(2, least=0)
        new = combine(b, convert(b, elements[0], old.type.element), b.need(old.type))
        if len(kept) < rank:
            new = b.tame(new)
            new = binary(b, "addf" if old.type.is_float else "addi", old, new,
                         old.bound + count(shape) * new.bound)
        elif b.chance():
            new = combine(b, new, old)
        new = new if results else b.tame(new)
        b.line(f"linalg.yield {typed([new])}")
    return Value(results[0].name, out.type, new.bound) if results else out


@move(5, nests=True)
def structured(b: Builder) -> list[Value]:
    first = b.some("tensor")
    shape = first.type.shape
    kept = list(range(len(shape)))
    if b.chance():
        kept = b.rng.sample(kept, b.rng.randint(1, len(kept)))
    type = first.type.shaped(shape[i] for i in kept)
    return [generic(b, first, b.tame(b.need(type)), kept)]


@move(3)
def tensor_arithmetic(b: Builder) -> list[Value]:
    return [elementwise(b, b.some("tensor"))]


@move(2)
def contraction(b: Builder) -> list[Value]:
    left = b.tame(b.some("tensor", lambda type: len(type.shape) > 1))
    *outer, inner = left.type.shape
    columns = [] if len(outer) == 1 and b.chance(0.3) else [b.rng.choice([1, 3, 4, 17, DYNAMIC])]
    right = b.tame(b.need(left.type.shaped([*outer[:-1], inner, *columns])))
    out = b.tame(b.need(left.type.shaped([*outer, *columns])))
    op = "batch_matmul" if len(outer) > 1 else "matmul" if columns else "matvec"
    result = b.op(f"linalg.{op} ins({typed([left, right])}) outs({typed([out])}) -> {out.type}",
                  out.type, out.bound + count([inner]) * left.bound * right.bound)
    return [result] if count(out.type.shape) <= 400 else []


@move(0.5)
def convolution(b: Builder) -> list[Value]:
    image = b.tame(b.some("tensor", lambda type: is_static(type) and len(type.shape) < 3))
    shape = [b.rng.randint(1, min(size, 3)) for size in image.type.shape]
    kernel = b.tame(b.need(image.type.shaped(shape)))
    out = b.tame(b.need(image.type.shaped(n - k + 1 for n, k in zip(image.type.shape, shape))))
    return [b.op(f"linalg.conv_{len(shape)}d ins({typed([image, kernel])}) outs({typed([out])}) "
                 f"-> {out.type}", out.type, out.bound + count(shape) * image.bound * kernel.bound)]


@move(2)
def rearrange(b: Builder) -> list[Value]:
    x = b.some("tensor")
    shape = list(x.type.shape)
    order = b.rng.sample(range(len(shape)), len(shape))
    if len(shape) < 3 and count(shape) < 50 and b.chance():
        shape.insert(order[0], b.rng.choice([1, 3, DYNAMIC]))
        op, detail = "broadcast", f"dimensions = [{order[0]}]"
    else:
        op, detail, shape = "transpose", f"permutation = {order}", [shape[i] for i in order]
    out = destination(b, x.type.shaped(shape))
    return [b.op(f"linalg.{op} ins({typed([x])}) outs({typed([out])}) {detail}", out.type, x.bound)]


@move(0.5)
def pack_and_unpack(b: Builder) -> list[Value]:
    x = b.some("tensor", is_static)
    shape, tile = list(x.type.shape), b.rng.randint(1, 4)
    axis = b.rng.randrange(len(shape))
    shape[axis] = -(-shape[axis] // tile)
    type, padding = x.type.shaped([*shape, tile]), b.need(x.type.scalar)
    tiling = f"inner_dims_pos = [{axis}] inner_tiles = [{tile}]"
    packed = b.op(f"linalg.pack {x} padding_value({typed([padding])}) {tiling} into "
                  f"{b.empty(type)} : {x.type} -> {type}", type, max(x.bound, padding.bound))
    packed = elementwise(b, packed) if b.chance() else packed
    plain = b.op(f"linalg.unpack {packed} {tiling} into {destination(b, x.type)} : {type} -> "
                 f"{x.type}", x.type, packed.bound)
    return [packed] if len(type.shape) <= 3 and b.chance() else [plain]


@move(2, scalar=True)
def extract(b: Builder) -> list[Value]:
    x = b.find(lambda type: type.kind == "tensor")
    return [b.op(f"tensor.extract {x}[{b.indices(x.type.shape)}] : {x.type}", x.type.scalar,
                 x.bound)] if x else []


@move(2)
def insert(b: Builder) -> list[Value]:
    x = b.some("tensor")
    element = b.need(x.type.scalar)
    return [b.op(f"tensor.insert {element} into {x}[{b.indices(x.type.shape)}] : {x.type}",
                 x.type, max(x.bound, element.bound))]


@move(5)
def slices(b: Builder) -> list[Value]:
    whole = b.some("tensor")
    offsets, sizes, strides = b.window(whole.type.shape)
    where = spell_window(offsets, sizes, strides)
    kept = [size for size in sizes if size != 1 or b.chance(0.6)]
    type = whole.type.shaped(kept or sizes)
    if b.chance(0.3):
        part = b.need(type)
    else:
        part = b.op(f"tensor.extract_slice {whole}{where} : {whole.type} to {type}", type,
                    whole.bound)
        if b.chance(0.4):
            return [part]
        part = elementwise(b, part)
        if b.chance(0.3):
            where = spell_window(*b.window(whole.type.shape, sizes))
    return [part, b.op(f"tensor.insert_slice {part} into {whole}{where} : {type} into "
                       f"{whole.type}", whole.type, max(whole.bound, part.bound))]


@move(1.5)
def reshape(b: Builder) -> list[Value]:
    x = b.some("tensor", is_static)
    shape = x.type.shape
    if len(shape) > 1:
        type = x.type.shaped([*shape[:-2], math.prod(shape[-2:])])
        groups = [[0, 1]] if len(shape) == 2 else [[0], [1, 2]]
        return [b.op(f"tensor.collapse_shape {x} {groups} : {x.type} into {type}", type, x.bound)]
    rows = b.rng.choice([n for n in range(1, shape[0] + 1) if shape[0] % n == 0])
    type = x.type.shaped([rows, shape[0] // rows])
    return [b.op(f"tensor.expand_shape {x} [[0, 1]] output_shape {list(type.shape)} : {x.type} "
                 f"into {type}", type, x.bound)]


@move()
def concatenate(b: Builder) -> list[Value]:
    x = b.some("tensor", lambda type: is_static(type) and count(type.shape) < 50)
    y, shape = b.need(x.type), list(x.type.shape)
    axis = b.rng.randrange(len(shape))
    shape[axis] *= 2
    type = x.type.shaped(shape)
    return [b.op(f"tensor.concat dim({axis}) {x}, {y} : ({x.type}, {x.type}) -> {type}", type,
                 max(x.bound, y.bound))]


@move(1.5, nests=True)
def generate_or_pad(b: Builder) -> list[Value]:
    if b.chance():
        type = b.random_type("tensor")
        result, end = b.op(f"tensor.generate {type.dynamic_sizes} {{", type), f"}} : {type}"
    else:
        x = b.tame(b.some("tensor", lambda type: count(type.shape) < 50))
        low, high = ([b.rng.randint(0, 2) * (size > 0) for size in x.type.shape] for _ in "lh")
        type = x.type.shaped(map(sum, zip(low, x.type.shape, high)))
        result, end = b.op(f"tensor.pad {x} low{low} high{high} {{", type), \
            f"}} : {x.type} to {type}"
    position = [b.fresh(INDEX) for _ in type.shape]
    b.line(f"^bb0({declare(position)}):")
    with b.scope(position, only_scalars=True, end=end):
        b.line(f"tensor.yield {typed(body(b, [b.fresh(type.scalar)]))}")
    return [result]


@move(nests=True)
def rows_in_parallel(b: Builder) -> list[Value]:
    whole = b.tame(b.some("tensor"))
    rows, *rest = whole.type.shape
    row, shared, type = b.fresh(INDEX), b.fresh(whole.type), whole.type.shaped([1, *rest])
    where = spell_window([row, *[0] * len(rest)], type.shape, [1] * len(type.shape))
    result = b.op(f"scf.forall ({row}) in ({spell_size(rows)}) shared_outs({shared} = {whole}) "
                  f"-> ({whole.type}) {{", whole.type)
    with b.scope([row], only_scalars=True):
        part = b.op(f"tensor.extract_slice {shared}{where} : {whole.type} to {type}", type)
        part = b.tame(combine(b, part, b.fill(b.empty(type))))
        b.line(f"scf.forall.in_parallel {{\ntensor.parallel_insert_slice {part} into "
               f"{shared}{where} : {type} into {whole.type}\n}}")
    return [result]
