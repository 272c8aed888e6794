"""Moves of the vector dialect, which has no derivatives."""

from typing import Sequence

from .builder import Builder, Type, Value, count, join, move, typed, types
from .scalars import elementwise


def mask(b: Builder, shape: Sequence[int]) -> Value:
    type = Type("i1", "vector", tuple(shape))
    return b.op(f"vector.create_mask {join(b.below(size + 2) for size in shape)} : {type}", type)


def kind(b: Builder, type: Type) -> str:
    return b.rng.choice(["add", "maximumf", "minnumf"] if type.is_float else
                        ["add", "mul", "xor", "maxsi", "minui"])


def vector_to_tensor(b: Builder, x: Value) -> Value:
    type = x.type.shaped(x.type.shape, "tensor")
    origin = b.indices((1,) * len(type.shape))
    return b.op(f"vector.transfer_write {x}, {b.empty(type)}[{origin}] : {x.type}, {type}", type,
                x.bound)


@move(6, smooth=False)
def transfer(b: Builder) -> list[Value]:
    """Reads or writes any of the dimensions in any order, perhaps masked or over the end."""
    memory = b.some(b.rng.choice(["tensor", "memref"]))
    rank = len(memory.type.shape)
    axes = b.rng.sample(range(rank), b.rng.randint(1, min(rank, 2)))
    type = memory.type.shaped((b.rng.randint(1, 4) for _ in axes), "vector")
    place = f"{memory}[{b.indices(memory.type.shape)}]"
    lanes = mask(b, [size for _, size in sorted(zip(axes, type.shape))]) if b.chance(0.4) else None
    is_region = lanes and b.chance()
    tail = (f", {lanes}" if lanes and not is_region else "") + (
        f" {{permutation_map = affine_map<({join(f'd{i}' for i in range(rank))}) -> "
        f"({join(f'd{i}' for i in axes)})>}}")
    if b.chance():
        other, results = b.need(type.scalar), [type]
        text = f"vector.transfer_read {place}, {other}{tail} : {memory.type}, {type}"
    else:
        other, results = b.tame(b.need(type)), [memory.type] * (memory.type.kind == "tensor")
        text = f"vector.transfer_write {other}, {place}{tail} : {type}, {memory.type}"
    if lanes and is_region:
        text = f"vector.mask {lanes} {{ {text} }} : {lanes.type}" + \
            (f" -> {results[0]}" if results else "")
    values = b.ops(text, results)
    for value in values:
        value.bound = max(memory.bound, other.bound)
    return values


@move(1.5, smooth=False)
def masked_access(b: Builder) -> list[Value]:
    memory = b.some("memref", lambda type: not type.layout)
    *outer, size = memory.type.shape
    x = b.tame(b.need(memory.type.shaped([b.rng.randint(1, 4)], "vector")))
    type = x.type.of("i1")
    lanes = b.op(f"vector.create_mask {b.below(max(size, 1) + 1)} : {type}", type)
    text = f"{memory}[{b.indices((*outer, 1))}], {lanes}, {x} : {types([memory, lanes, x])}"
    if b.chance():
        op = b.rng.choice(["maskedload", "expandload"])
        return [b.op(f"vector.{op} {text} into {x.type}", x.type)]
    b.line(f"vector.{b.rng.choice(['maskedstore', 'compressstore'])} {text}")
    return []


@move(3, smooth=False)
def vector_arithmetic(b: Builder) -> list[Value]:
    return [elementwise(b, b.some("vector"))]


@move(2, smooth=False)
def broadcast(b: Builder) -> list[Value]:
    x = b.find(lambda type: type.kind == "vector" and len(type.shape) < 3) if b.chance() else None
    x = x or b.need(b.real)
    type = x.type.shaped([b.rng.randint(1, 4), *x.type.shape], "vector")
    return [b.op(f"vector.broadcast {typed([x])} to {type}", type, x.bound)]


@move(3, smooth=False)
def extract_or_insert(b: Builder) -> list[Value]:
    x = b.some("vector")
    shape = x.type.shape
    depth = b.rng.randint(1, len(shape))
    position = [str(b.rng.randrange(size)) for size in shape[:depth]]
    if depth == len(shape) and b.chance(0.3):
        position[-1] = str(b.below(shape[-1]))
    type = x.type.shaped(shape[depth:]) if shape[depth:] else x.type.scalar
    if b.chance():
        return [b.op(f"vector.extract {x}[{join(position)}] : {type} from {x.type}", type, x.bound)]
    part = b.need(type)
    return [b.op(f"vector.insert {part}, {x}[{join(position)}] : {type} into {x.type}", x.type,
                 max(x.bound, part.bound))]


@move(2, smooth=False)
def strided_slice(b: Builder) -> list[Value]:
    x = b.some("vector")
    sizes = [b.rng.randint(1, size) for size in x.type.shape]
    offsets = [b.rng.randint(0, whole - size) for whole, size in zip(x.type.shape, sizes)]
    type, where = x.type.shaped(sizes), f"offsets = {offsets}, strides = {[1] * len(sizes)}"
    if b.chance():
        return [b.op(f"vector.extract_strided_slice {x} {{{where}, sizes = {sizes}}} : {x.type} "
                     f"to {type}", type, x.bound)]
    part = b.need(type)
    return [b.op(f"vector.insert_strided_slice {part}, {x} {{{where}}} : {type} into {x.type}",
                 x.type, max(x.bound, part.bound))]


@move(3, smooth=False)
def permute(b: Builder) -> list[Value]:
    x = b.some("vector")
    shape = x.type.shape
    if b.chance(0.3):
        y, rows = b.need(x.type), b.rng.choices(range(2 * shape[0]), k=b.rng.randint(1, 4))
        return [b.op(f"vector.shuffle {x}, {y} {rows} : {types([x, y])}",
                     x.type.shaped([len(rows), *shape[1:]]), max(x.bound, y.bound))]
    order = b.rng.sample(range(len(shape)), len(shape))
    type = x.type.shaped(shape[i] for i in order)
    if b.chance():
        return [b.op(f"vector.transpose {x}, {order} : {x.type} to {type}", type, x.bound)]
    type = x.type.shaped([count(shape)]) if count(shape) <= 16 and b.chance() else type
    return [b.op(f"vector.shape_cast {typed([x])} to {type}", type, x.bound)]


@move(3, smooth=False)
def reduce(b: Builder) -> list[Value]:
    x = b.tame(b.some("vector"))
    shape = x.type.shape
    axes = sorted(b.rng.sample(range(len(shape)), b.rng.randint(1, len(shape))))
    kept = [size for i, size in enumerate(shape) if i not in axes]
    start = b.tame(b.need(x.type.shaped(kept) if kept else x.type.scalar))
    if len(shape) == 1 and b.chance():
        text = f"vector.reduction <{kind(b, x.type)}>, {x}, {start} : {x.type} into {start.type}"
    else:
        text = (f"vector.multi_reduction <{kind(b, x.type)}>, {x}, {start} {axes} : {x.type} to "
                f"{start.type}")
    if b.chance(0.3):
        lanes = mask(b, shape)
        text = f"vector.mask {lanes} {{ {text} }} : {lanes.type} -> {start.type}"
    return [b.op(text, start.type, start.bound + count(shape) * x.bound)]


@move(1.5, smooth=False)
def contract(b: Builder) -> list[Value]:
    sizes = {loop: b.rng.randint(1, 3) for loop in "ijk"}
    subscripts = [b.rng.sample(loops, 2) for loops in ("ik", "kj", "ij")]
    x, y, start = (b.tame(b.need(b.real.shaped((sizes[loop] for loop in loops), "vector")))
                   for loops in subscripts)
    maps = join(f"affine_map<(i, j, k) -> ({join(loops)})>" for loops in subscripts)
    return [b.op(f'vector.contract {{indexing_maps = [{maps}], iterator_types = ["parallel", '
                 f'"parallel", "reduction"]}} {x}, {y}, {start} : {types([x, y])} into '
                 f"{start.type}", start.type, start.bound + 3 * x.bound * y.bound)]
