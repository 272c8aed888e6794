"""Short random chains of the ops that move elements around, each with NumPy's answer.

Most folds and canonicalizations merge two neighbouring ops, so short chains over small and unit
sizes meet them far more often than large programs do.
"""

import math
import random
from dataclasses import dataclass
from typing import Any, Optional, Sequence

import numpy as np
from numpy.typing import NDArray

# The argument of every chain. Its elements also serve as numbers that the compiler can't see.
INPUT = np.arange(256, dtype=np.int32)
LARGEST = 64


@dataclass
class Value:
    name: str
    type: str
    array: NDArray[Any]

    def __str__(self) -> str:
        return self.name


def join(items: Any) -> str:
    return ", ".join(map(str, items))


def shaped(kind: str, shape: Sequence[Any], element: str = "i32") -> str:
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


class Chain:
    """`lines` compute the tensor `result` from %input."""

    kind: str

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.values: list[Value] = []
        value = self.source(self.shape())
        steps = [getattr(self, name) for name in sorted(dir(self)) if name.startswith("then_")]
        length = len(self.values) + self.random.randint(2, 4)
        while len(self.values) < length:
            following = self.random.choice(steps)(value)
            if following and following.array.size <= LARGEST:
                value = following
        self.result = self.finish(value)

    def source(self, shape: Sequence[int]) -> Value:
        raise NotImplementedError

    def finish(self, value: Value) -> Value:
        return value

    def emit(self, op: str) -> str:
        name = f"%s{self.seed}_{len(self.lines)}"
        self.lines.append(f"{name} = {op}")
        return name

    def define(self, op: str, array: Any, type: str = "") -> Value:
        """`@` in `op` stands for the type of the result."""
        array = np.asarray(array, np.int32)
        type = type or shaped(self.kind, array.shape)
        self.values.append(Value(self.emit(op.replace("@", type)), type, array))
        return self.values[-1]

    def chance(self, probability: float = 0.5) -> bool:
        return self.random.random() < probability

    def shape(self, rank: Optional[int] = None) -> list[int]:
        return self.random.choices([1, 1, 2, 2, 3, 4], k=rank or self.random.randint(1, 3))

    def permutation(self, count: int) -> list[int]:
        return self.random.sample(range(count), count)

    def factors(self, count: int, rank: int) -> list[int]:
        sizes = []
        for _ in range(rank - 1):
            sizes.append(self.random.choice([n for n in range(1, count + 1) if count % n == 0]))
            count //= sizes[-1]
        return self.random.sample([*sizes, count], rank)

    def scalar(self, number: int, is_hidden: bool = True) -> str:
        if not is_hidden:
            return self.emit(f"arith.constant {number} : i32")
        position = self.emit(f"arith.constant {number} : index")
        return self.emit(f"tensor.extract %input[{position}] : tensor<256xi32>")

    def index(self, number: int) -> str:
        if self.chance():
            return self.emit(f"arith.constant {number} : index")
        return self.emit(f"arith.index_cast {self.scalar(number)} : i32 to index")

    def mixed(self, number: int) -> str:
        return str(number) if self.chance(0.7) else self.index(number)

    def other(self, shape: Sequence[int]) -> Value:
        """A second operand, which may be an earlier link of the chain."""
        same = [value for value in self.values if value.array.shape == tuple(shape)]
        return self.random.choice(same) if same and self.chance() else self.source(shape)

    def constant(self, shape: Sequence[int]) -> Value:
        if self.chance():
            return self.define("arith.constant dense<7> : @", np.full(shape, 7))
        array = np.arange(math.prod(shape)).reshape(shape) - 100
        return self.define(f"arith.constant dense<{array.tolist()}> : @", array)

    def elements(self, shape: Sequence[int]) -> Value:
        numbers = self.random.choices(range(1, 9), k=math.prod(shape))
        names = {number: self.scalar(number, self.chance(0.8)) for number in sorted(set(numbers))}
        return self.define(f"{self.kind}.from_elements {join(names[n] for n in numbers)} : @",
                           np.reshape(numbers, shape))

    def hidden(self, shape: Sequence[int]) -> tuple[str, NDArray[Any]]:
        """A flat part of the input."""
        count = math.prod(shape)
        start = self.random.randrange(max(256 - count, 1))
        name = self.emit(f"tensor.extract_slice %input[{start}] [{count}] [1] : tensor<256xi32> "
                         f"to tensor<{count}xi32>")
        return name, INPUT[start:start + count]


class VectorChain(Chain):
    kind = "vector"

    def source(self, shape: Sequence[int]) -> Value:
        choice = self.random.randrange(8)
        if choice == 0:
            return self.constant(shape)
        if choice == 1:
            return self.elements(shape)
        if choice == 2:
            return self.define(f"vector.broadcast {self.scalar(5)} : i32 to @", np.full(shape, 5))
        name, flat = self.hidden(shape)
        vector = self.emit(f"vector.transfer_read {name}[%c0], %pad : tensor<{flat.size}xi32>, "
                           f"vector<{flat.size}xi32>")
        return self.define(f"vector.shape_cast {vector} : vector<{flat.size}xi32> to @",
                           flat.reshape(shape))

    def finish(self, value: Value) -> Value:
        type = shaped("tensor", value.array.shape)
        empty = self.emit(f"tensor.empty() : {type}")
        return self.define(f"vector.transfer_write {value}, {empty}"
                           f"[{join(['%c0'] * value.array.ndim)}] : {value.type}, @",
                           value.array, type)

    def mask(self, shape: Sequence[int]) -> tuple[str, NDArray[Any]]:
        bounds = [self.random.randint(0 if self.chance(0.2) else 1, size) for size in shape]
        lanes = np.zeros(shape, bool)
        lanes[tuple(map(slice, bounds))] = True
        type = shaped("vector", shape, "i1")
        if all(bounds) and self.chance():
            return self.emit(f"vector.constant_mask {bounds} : {type}"), lanes
        return self.emit(f"vector.create_mask {join(map(self.index, bounds))} : {type}"), lanes

    def position(self, shape: Sequence[int]) -> tuple[str, tuple[int, ...]]:
        position = tuple(self.random.randrange(size) for size in shape)
        return join(map(self.mixed, position)), position

    def then_broadcast(self, x: Value) -> Value:
        shape = [*self.shape()[:self.random.randrange(max(4 - x.array.ndim, 1))],
                 *(self.random.randint(1, 3) if size == 1 else size for size in x.array.shape)]
        return self.define(f"vector.broadcast {x} : {x.type} to @", np.broadcast_to(x.array, shape))

    def then_shape_cast(self, x: Value) -> Value:
        shape = [size for size in x.array.shape if size > 1 or self.chance()]
        shape.insert(self.random.randint(0, len(shape)), 1)
        if self.chance():
            shape = self.factors(x.array.size, self.random.randint(1, 3))
        return self.define(f"vector.shape_cast {x} : {x.type} to @", x.array.reshape(shape))

    def then_transpose(self, x: Value) -> Value:
        order = self.permutation(x.array.ndim)
        return self.define(f"vector.transpose {x}, {order} : {x.type} to @",
                           x.array.transpose(order))

    def then_extract(self, x: Value) -> Value:
        text, position = self.position(x.array.shape[:self.random.randint(1, x.array.ndim)])
        if len(position) < x.array.ndim:
            return self.define(f"vector.extract {x}[{text}] : @ from {x.type}", x.array[position])
        element = self.emit(f"vector.extract {x}[{text}] : i32 from {x.type}")
        into = self.other(self.shape())
        text, place = self.position(into.array.shape)
        array = into.array.copy()
        array[place] = x.array[position]
        return self.define(f"vector.insert {element}, {into}[{text}] : i32 into @", array)

    def then_insert(self, x: Value) -> Value:
        part, whole = x, x
        if x.array.ndim > 1 and self.chance():
            part = self.other(x.array.shape[self.random.randrange(1, x.array.ndim):])
        else:
            whole = self.other([self.random.randint(1, 3), *x.array.shape])
        text, position = self.position(whole.array.shape[:whole.array.ndim - part.array.ndim])
        array = whole.array.copy()
        array[position] = part.array
        return self.define(f"vector.insert {part}, {whole}[{text}] : {part.type} into @", array)

    def window(self, shape: Sequence[int]) -> tuple[list[int], list[int]]:
        offsets = [self.random.randrange(size) * self.chance() for size in shape]
        return offsets, [self.random.randint(1, size - at) for size, at in zip(shape, offsets)]

    def then_extract_slice(self, x: Value) -> Value:
        offsets, sizes = self.window(x.array.shape[:self.random.randint(1, x.array.ndim)])
        return self.define(
            f"vector.extract_strided_slice {x} {{offsets = {offsets}, sizes = {sizes}, "
            f"strides = {[1] * len(sizes)}}} : {x.type} to @",
            x.array[tuple(slice(at, at + size) for at, size in zip(offsets, sizes))])

    def then_insert_slice(self, x: Value) -> Value:
        offsets, sizes = self.window(x.array.shape)
        dropped = self.random.randrange(x.array.ndim)
        sizes[:dropped] = [1] * dropped
        part, array = self.other(sizes[dropped:]), x.array.copy()
        array[tuple(slice(at, at + size) for at, size in zip(offsets, sizes))] = part.array
        return self.define(f"vector.insert_strided_slice {part}, {x} {{offsets = {offsets}, "
                           f"strides = {[1] * part.array.ndim}}} : {part.type} into @", array)

    def then_shuffle(self, x: Value) -> Value:
        y = self.other([self.random.choice([len(x.array), 1, 2]), *x.array.shape[1:]])
        both = np.concatenate([x.array, y.array])
        picks = self.random.choices(range(len(both)), k=self.random.randint(1, 4))
        return self.define(f"vector.shuffle {x}, {y} {picks} : {x.type}, {y.type}", both[picks])

    def then_interleave(self, x: Value) -> Value:
        y = self.other(x.array.shape)
        return self.define(f"vector.interleave {x}, {y} : {x.type} -> @",
                           np.stack([x.array, y.array], -1).reshape(*x.array.shape[:-1], -1))

    def then_regroup(self, x: Value) -> Value:
        name = self.emit(f"vector.to_elements {x} : {x.type}")
        self.lines[-1] = self.lines[-1].replace(" =", f":{x.array.size} =", 1)
        shape = self.shape()
        start = self.random.randrange(x.array.size)
        picks = (start + np.arange(math.prod(shape))) % x.array.size
        return self.define(f"vector.from_elements {join(f'{name}#{i}' for i in picks)} : @",
                           x.array.ravel()[picks].reshape(shape))

    def then_select(self, x: Value) -> Value:
        """By a mask that may itself be a row or the transpose of one."""
        shape, y = x.array.shape, self.other(x.array.shape)
        type, choice = shaped("vector", shape, "i1"), self.random.randrange(3)
        if choice == 0:
            mask, lanes = self.mask(shape)
        elif choice == 1:
            mask, lanes = self.mask([2, *shape])
            text, row = self.position([2])
            mask, lanes = self.emit(f"vector.extract {mask}[{text}] : {type} from "
                                    f"{shaped('vector', lanes.shape, 'i1')}"), lanes[row]
        else:
            order = self.permutation(len(shape))
            mask, lanes = self.mask([shape[order.index(dim)] for dim in range(len(shape))])
            mask = self.emit(f"vector.transpose {mask}, {order} : "
                             f"{shaped('vector', lanes.shape, 'i1')} to {type}")
            lanes = lanes.transpose(order)
        return self.define(f"arith.select {mask}, {x}, {y} : {type}, @",
                           np.where(lanes, x.array, y.array))

    def then_reduce(self, x: Value) -> Optional[Value]:
        if x.array.ndim == 1:
            return None
        dims = sorted(self.permutation(x.array.ndim)[:self.random.randrange(1, x.array.ndim)])
        start = self.other(x.array.sum(tuple(dims)).shape)
        op = f"vector.multi_reduction <add>, {x}, {start} {dims} : {x.type} to @"
        lanes: Any = True
        if self.chance(0.3):
            mask, lanes = self.mask(x.array.shape)
            op = f"vector.mask {mask} {{ {op} }} : {shaped('vector', lanes.shape, 'i1')} -> @"
        return self.define(op, start.array + x.array.sum(tuple(dims), where=lanes))

    def transfer(self, extents: Sequence[int], shape: Sequence[int], dims: Sequence[int],
                 start: Sequence[int]) -> tuple[str, str, list[tuple[Any, Any]]]:
        """The mask and attributes of a transfer, and its live lanes with their places."""
        mask, lanes = "", np.ones(shape, bool)
        if self.chance(0.3):
            mask, lanes = self.mask([shape[dims.index(dim)] for dim in sorted(dims)])
            mask, lanes = f", {mask}", lanes.transpose([sorted(dims).index(dim) for dim in dims])
        fits = [start[dim] + size <= extents[dim] and self.chance()
                for dim, size in zip(dims, shape)]
        pairs = []
        for lane in zip(*np.nonzero(lanes)):
            place = list(start)
            for dim, offset in zip(dims, lane):
                place[dim] += offset
            if all(at < extent for at, extent in zip(place, extents)):
                pairs.append((lane, tuple(place)))
        return mask, (f"{{in_bounds = {str(fits).lower()}, permutation_map = affine_map<"
                      f"({join(f'd{i}' for i in range(len(extents)))}) -> "
                      f"({join(f'd{dim}' for dim in dims)})>}}"), pairs

    def then_write_and_read(self, x: Value) -> Optional[Value]:
        if x.array.ndim > 3:
            return None
        extents = self.random.choice([list(x.array.shape), self.shape(3)])
        type, memory = shaped("tensor", extents), np.full(extents, 9, np.int32)
        tensor = self.emit(f"tensor.splat {self.scalar(9)} : {type}")
        starts = [[self.random.randrange(size) * self.chance(0.3) for size in extents]
                  for _ in range(2)]
        indices = [join(map(self.index, start)) for start in starts]

        def place(shape: Sequence[int]) -> tuple[str, str, list[tuple[Any, Any]]]:
            dims = list(range(len(extents)))
            dims = (dims if self.chance() else self.permutation(len(dims)))[-len(shape):]
            which = int(self.chance(0.3))
            mask, attributes, pairs = self.transfer(extents, shape, dims, starts[which])
            return indices[which], f"{mask} {attributes}", pairs

        for vector in [x, self.other(x.array.shape)][:self.random.randint(1, 2)]:
            at, rest, pairs = place(x.array.shape)
            tensor = self.emit(f"vector.transfer_write {vector}, {tensor}[{at}]{rest} : "
                               f"{x.type}, {type}")
            for lane, element in pairs:
                memory[element] = vector.array[lane]
        shape = self.random.choice([list(x.array.shape), self.shape(x.array.ndim)])
        (at, rest, pairs), array = place(shape), np.full(shape, -1)
        for lane, element in pairs:
            array[lane] = memory[element]
        return self.define(f"vector.transfer_read {tensor}[{at}], %pad{rest} : {type}, @", array)


class TensorChain(Chain):
    kind = "tensor"

    def dims(self, value: Value) -> list[str]:
        """Its static sizes, and `?` for the others."""
        return value.type[len("tensor<"):].split("x")[:-1]

    def empty(self, dims: Sequence[Any], shape: Sequence[int]) -> tuple[str, str]:
        type = shaped("tensor", dims)
        sizes = join(self.index(size) for dim, size in zip(dims, shape) if dim == "?")
        return self.emit(f"tensor.empty({sizes}) : {type}"), type

    def like(self, model: Sequence[Any], shape: Sequence[int]) -> Value:
        value = self.other(shape)
        return self.define(f"tensor.cast {value} : {value.type} to @", value.array,
                           shaped("tensor", model))

    def source(self, shape: Sequence[int]) -> Value:
        choice = self.random.randrange(9)
        if choice == 0:
            return self.constant(shape)
        if choice == 1:
            return self.elements(shape)
        if choice == 2:
            return self.define(f"tensor.splat {self.scalar(5, self.chance())} : @",
                               np.full(shape, 5))
        if choice == 3:
            number = self.random.choice([3, 4])
            value, (empty, _) = self.scalar(number, self.chance()), self.empty(shape, shape)
            return self.define(f"linalg.fill ins({value} : i32) outs({empty} : @) -> @",
                               np.full(shape, number))
        name, flat = self.hidden(shape)
        if len(shape) == 1:
            return Value(name, shaped("tensor", shape), flat)
        return self.define(f"tensor.expand_shape {name} [{list(range(len(shape)))}] output_shape "
                           f"{list(shape)} : tensor<{flat.size}xi32> into @", flat.reshape(shape))

    def then_cast(self, x: Value) -> Value:
        dims = ["?" if self.chance() else size for size in x.array.shape]
        return self.define(f"tensor.cast {x} : {x.type} to @", x.array, shaped("tensor", dims))

    def then_transpose(self, x: Value) -> Value:
        order = self.permutation(x.array.ndim)
        array = x.array.transpose(order)
        empty, type = self.empty([self.dims(x)[dim] for dim in order], array.shape)
        return self.define(f"linalg.transpose ins({x} : {x.type}) outs({empty} : @) "
                           f"permutation = {order}", array, type)

    def then_broadcast(self, x: Value) -> Optional[Value]:
        if x.array.ndim > 3:
            return None
        dim, size, dims = self.random.randint(0, x.array.ndim), self.shape(1)[0], self.dims(x)
        array = np.repeat(np.expand_dims(x.array, dim), size, dim)
        empty, type = self.empty([*dims[:dim], size, *dims[dim:]], array.shape)
        return self.define(f"linalg.broadcast ins({x} : {x.type}) outs({empty} : @) "
                           f"dimensions = [{dim}]", array, type)

    def then_reduce(self, x: Value) -> Optional[Value]:
        if x.array.ndim == 1:
            return None
        dim, dims = self.random.randrange(x.array.ndim), self.dims(x)
        init = self.like(dims[:dim] + dims[dim + 1:], x.array.sum(dim).shape)
        return self.define(f"linalg.reduce {{arith.addi}} ins({x} : {x.type}) outs({init} : @) "
                           f"dimensions = [{dim}]", init.array + x.array.sum(dim), init.type)

    def then_combine(self, x: Value) -> Value:
        y, init = (self.like(self.dims(x), x.array.shape) for _ in range(2))
        if self.chance():
            return self.define(f"linalg.copy ins({x} : @) outs({init} : @) -> @", x.array, x.type)
        return self.define(f"linalg.sub ins({x}, {y} : @, @) outs({init} : @) -> @",
                           x.array - y.array, x.type)

    def then_collapse(self, x: Value) -> Optional[Value]:
        if x.array.ndim == 1:
            return None
        dim = self.random.randrange(x.array.ndim - 1)
        dims, shape = self.dims(x), list(x.array.shape)
        groups = [[i] for i in range(len(dims))]
        groups[dim:dim + 2] = [[dim, dim + 1]]
        shape[dim:dim + 2] = [shape[dim] * shape[dim + 1]]
        dims[dim:dim + 2] = ["?" if "?" in dims[dim:dim + 2] else str(shape[dim])]
        return self.define(f"tensor.collapse_shape {x} {groups} : {x.type} into @",
                           x.array.reshape(shape), shaped("tensor", dims))

    def then_expand(self, x: Value) -> Optional[Value]:
        if x.array.ndim > 3:
            return None
        dim, dims, shape = self.random.randrange(x.array.ndim), self.dims(x), list(x.array.shape)
        parts = shape[dim:dim + 1] = self.factors(shape[dim], 2)
        hidden = self.random.choice([[0], [1], [0, 1]]) if dims[dim] == "?" else []
        dims[dim:dim + 1] = ["?" if i in hidden else str(part) for i, part in enumerate(parts)]
        groups = [[i] for i in range(len(dims))]
        groups[dim:dim + 2] = [[dim, dim + 1]]
        sizes = join(self.index(size) if d == "?" else size for d, size in zip(dims, shape))
        return self.define(f"tensor.expand_shape {x} {groups} output_shape [{sizes}] : {x.type} "
                           f"into @", x.array.reshape(shape), shaped("tensor", dims))

    def then_reshape(self, x: Value) -> Value:
        shape = self.factors(x.array.size, self.random.randint(1, 3))
        sizes = self.emit(f"tensor.from_elements {join(map(self.index, shape))} : "
                          f"tensor<{len(shape)}xindex>")
        dims = ["?" if self.chance() else size for size in shape]
        return self.define(f"tensor.reshape {x}({sizes}) : ({x.type}, tensor<{len(shape)}xindex>) "
                           f"-> @", x.array.reshape(shape), shaped("tensor", dims))

    def window(self, x: Value) -> tuple[str, tuple[slice, ...], list[str], list[int]]:
        offsets, sizes, strides, ranges, shape = [], [], [], [], []
        dims: list[Any] = []
        for extent in x.array.shape:
            offset = self.random.randrange(extent) * self.chance()
            stride = self.random.choice([1, 1, 2])
            most = (extent - offset + stride - 1) // stride
            size = self.random.choice([most, self.random.randint(1, most)])
            offsets.append(self.mixed(offset))
            sizes.append(self.mixed(size))
            strides.append(self.mixed(stride))
            ranges.append(slice(offset, offset + size * stride, stride))
            if sizes[-1] != "1" or not dims or self.chance():
                dims.append(sizes[-1] if sizes[-1].isdigit() else "?")
                shape.append(size)
        return f"[{join(offsets)}] [{join(sizes)}] [{join(strides)}]", tuple(ranges), dims, shape

    def then_extract_slice(self, x: Value) -> Value:
        text, ranges, dims, shape = self.window(x)
        return self.define(f"tensor.extract_slice {x}{text} : {x.type} to @",
                           x.array[ranges].reshape(shape), shaped("tensor", dims))

    def then_insert_slice(self, x: Value) -> Value:
        text, ranges, dims, shape = self.window(x)
        part, array = self.like(dims, shape), x.array.copy()
        array[ranges] = part.array.reshape(array[ranges].shape)
        return self.define(f"tensor.insert_slice {part} into {x}{text} : {part.type} into @",
                           array, x.type)

    def then_embed(self, x: Value) -> Optional[Value]:
        steps = [self.random.choice([1, 1, 2]) for _ in x.array.shape]
        offsets = [self.random.randrange(2) for _ in steps]
        shape = [at + size * step for at, size, step in zip(offsets, x.array.shape, steps)]
        if math.prod(shape) > LARGEST:
            return None
        whole = self.other(shape)
        array = whole.array.copy()
        array[tuple(slice(at, None, step) for at, step in zip(offsets, steps))] = x.array
        sizes = join(self.index(size) if dim == "?" else size
                     for dim, size in zip(self.dims(x), x.array.shape))
        return self.define(f"tensor.insert_slice {x} into {whole}[{join(map(self.mixed, offsets))}]"
                           f" [{sizes}] {steps} : {x.type} into @", array, whole.type)

    def then_pad(self, x: Value) -> Value:
        widths = [[self.random.choice([0, 0, 1, 2]) for _ in "lh"] for _ in x.array.shape]
        low, high = zip(*([self.mixed(width) for width in pair] for pair in widths))
        number = self.random.choice([3, 4])
        array = np.pad(x.array, widths, constant_values=number)
        dims = [size if (dim + before + after).isdigit() else "?"
                for dim, before, after, size in zip(self.dims(x), low, high, array.shape)]
        block = join(f"%i{dim}: index" for dim in range(array.ndim))
        return self.define(f"tensor.pad {x} low[{join(low)}] high[{join(high)}] {{ ^bb0({block}): "
                           f"tensor.yield {self.scalar(number, self.chance(0.2))} : i32 }} : "
                           f"{x.type} to @", array, shaped("tensor", dims))

    def then_concat(self, x: Value) -> Value:
        dim, dims, shape = self.random.randrange(x.array.ndim), self.dims(x), list(x.array.shape)
        shape[dim] = self.random.choice([shape[dim], 1, 2])
        a, b = self.random.sample([x, self.other(shape)], 2)
        array = np.concatenate([a.array, b.array], dim)
        dims[dim] = "?" if "?" in (self.dims(a)[dim], self.dims(b)[dim]) else array.shape[dim]
        return self.define(f"tensor.concat dim({dim}) {a}, {b} : ({a.type}, {b.type}) -> @",
                           array, shaped("tensor", dims))

    def then_move_element(self, x: Value) -> Value:
        into = self.other(self.random.choice([x.array.shape, self.shape()]))
        source, place = (tuple(map(self.random.randrange, v.array.shape)) for v in (x, into))
        element = self.emit(f"tensor.extract {x}[{join(map(self.index, source))}] : {x.type}")
        array = into.array.copy()
        array[place] = x.array[source]
        return self.define(f"tensor.insert {element} into {into}[{join(map(self.index, place))}] "
                           f": @", array, into.type)

    def then_measure(self, x: Value) -> Value:
        dim = self.random.randrange(x.array.ndim)
        size = self.emit(f"tensor.dim {x}, {self.index(dim)} : {x.type}")
        return self.define(f"tensor.generate {size} {{ ^bb0(%i: index): %e = arith.index_cast %i : "
                           f"index to i32 tensor.yield %e : i32 }} : @",
                           np.arange(x.array.shape[dim]), "tensor<?xi32>")

    def then_pack(self, x: Value) -> Optional[Value]:
        """And maybe unpack again, in the same way or along another order."""
        if x.array.ndim > 3:
            return None
        rank, dim, tile = x.array.ndim, self.random.randrange(x.array.ndim), self.shape(1)[0]
        widths = [(0, -size % tile * (i == dim)) for i, size in enumerate(x.array.shape)]
        padded = np.pad(x.array, widths, constant_values=3)
        split = padded.reshape(*padded.shape[:dim], -1, tile, *padded.shape[dim + 1:])
        order = self.permutation(rank)
        array = np.moveaxis(split, dim + 1, -1).transpose([*order, rank])
        padding = (f"padding_value({self.scalar(3, False)} : i32)"
                   if padded.size > x.array.size or self.chance(0.2) else "")
        layout = f"outer_dims_perm = {order} inner_dims_pos = [{dim}] inner_tiles = [{tile}]"
        dims = ["?" if self.dims(x)[d] == "?" else size for d, size in zip(order, array.shape)]
        empty, type = self.empty([*dims, tile], array.shape)
        packed = self.define(f"linalg.pack {x} {padding} {layout} into {empty} : {x.type} -> @",
                             array, type)
        if self.chance():
            return packed
        array = self.random.choice([x.array, padded])
        dims = ["?" if d == "?" else size for d, size in zip(self.dims(x), array.shape)]
        empty, type = self.empty(dims, array.shape)
        return self.define(f"linalg.unpack {packed} {layout} into {empty} : {packed.type} -> @",
                           array, type)


def make_chain(seed: int) -> Chain:
    return (VectorChain if seed % 2 else TensorChain)(seed)


def write_module(chains: Sequence[Chain]) -> str:
    """A function @main of `INPUT`, which returns the result of each chain."""
    types = join(chain.result.type for chain in chains)
    lines = ["%c0 = arith.constant 0 : index", "%pad = arith.constant -1 : i32",
             *(line for chain in chains for line in chain.lines),
             f"return {join(chain.result for chain in chains)} : {types}"]
    body = "".join(f"  {line}\n" for line in lines)
    return f"func.func @main(%input: tensor<256xi32>) -> ({types}) {{\n{body}}}\n"
