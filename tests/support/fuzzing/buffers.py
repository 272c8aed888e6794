"""Moves of the memref and bufferization dialects. They free nothing: that is the recipe's job."""

import math
from dataclasses import replace

from .builder import INDEX, Builder, Type, Value, join, move, spell_window, typed
from .scalars import condition
from .tensors import generic, is_static


def copy(b: Builder, source: Value) -> Value:
    target = b.empty(source.type.shaped(source.type.shape))
    b.line(f"memref.copy {source}, {target} : {source.type} to {target.type}")
    return target


def to_tensor(b: Builder, buffer: Value) -> Value:
    """By way of a copy that nothing else sees, as `restrict` demands."""
    private, type = copy(b, buffer), buffer.type.shaped(buffer.type.shape, "tensor")
    writable = "writable" if b.chance() else ""
    return b.op(f"bufferization.to_tensor {private} restrict {writable} : {private.type} to "
                f"{type}", type)


def any_layout(type: Type) -> Type:
    return replace(type, layout=f"strided<[{join('?' * len(type.shape))}], offset: ?>")


def forget_layout(b: Builder, x: Value) -> Value:
    return b.op(f"memref.cast {typed([x])} to {any_layout(x.type)}", any_layout(x.type))


@move(3)
def load(b: Builder) -> list[Value]:
    x = b.some("memref")
    return [b.op(f"memref.load {x}[{b.indices(x.type.shape)}] : {x.type}", x.type.scalar)]


@move(4)
def store(b: Builder) -> list[Value]:
    x = b.some("memref")
    element = b.tame(b.need(x.type.scalar))
    b.line(f"memref.store {element}, {x}[{b.indices(x.type.shape)}] : {x.type}")
    x.is_used = False
    return []


@move(2)
def from_tensor(b: Builder) -> list[Value]:
    x = b.tame(b.some("tensor"))
    type = x.type.shaped(x.type.shape, "memref")
    if b.chance():
        return [copy(b, b.op(f"bufferization.to_buffer {x} read_only : {x.type} to "
                             f"{any_layout(type)}", any_layout(type)))]
    target = b.empty(type)
    b.line(f"bufferization.materialize_in_destination {x} in writable {target} : "
           f"({x.type}, {type}) -> ()")
    return [target]


@move(1.5)
def back_to_tensor(b: Builder) -> list[Value]:
    return [to_tensor(b, b.some("memref"))]


@move(0.7)
def stack_scratch(b: Builder) -> list[Value]:
    """Only the function's own block outlives all that could carry the buffer on."""
    type = b.random_type("memref")
    scratch = b.fill(b.op(f"memref.alloca({type.dynamic_sizes}) : {type}", type))
    return [scratch if b.depth == 0 else copy(b, scratch)]


@move(0.5)
def constant_global(b: Builder) -> list[Value]:
    type, name = Type(b.real.element, "memref", (4,)), f"@{b.name}_table{b.names}"
    b.symbols.append(f'memref.global "private" constant {name} : {type} = {b.dense(type)}')
    return [copy(b, b.op(f"memref.get_global {name} : {type}", type))]


@move(2.5)
def subview(b: Builder) -> list[Value]:
    x = b.some("memref")
    shape = x.type.shape
    is_known = is_static(x.type) and not x.type.layout and b.chance()
    offsets, sizes, steps = b.window(shape, is_static=is_known)
    type = any_layout(x.type.shaped(sizes))
    if is_known:
        strides = [math.prod(shape[i + 1:]) for i in range(len(shape))]
        offset = sum(int(str(first)) * stride for first, stride in zip(offsets, strides))
        strides = [stride * step for stride, step in zip(strides, steps)]
        type = replace(type, layout=f"strided<{strides}, offset: {offset}>")
    else:
        x = forget_layout(b, x)
    return [b.op(f"memref.subview {x}{spell_window(offsets, sizes, steps)} : {x.type} to {type}",
                 type)]


@move(0.7)
def flatten(b: Builder) -> list[Value]:
    x = b.some("memref", lambda type: is_static(type) and not type.layout and len(type.shape) > 1)
    type = x.type.shaped([math.prod(x.type.shape)])
    return [b.op(f"memref.collapse_shape {x} [{list(range(len(x.type.shape)))}] : {x.type} into "
                 f"{type}", type)]


@move(1.5)
def choose_buffer(b: Builder) -> list[Value]:
    x = b.some("memref")
    x = forget_layout(b, x) if x.type.layout else x
    return [b.op(f"arith.select {condition(b)}, {x}, {b.need(x.type)} : {x.type}", x.type)]


@move(2, nests=True)
def overwrite(b: Builder) -> list[Value]:
    """The source is a copy, since it might overlap the target."""
    target = b.some("memref")
    source = copy(b, b.some("memref"))
    if source.type != target.type.shaped(target.type.shape):
        source = copy(b, target) if b.chance() else b.create(target.type.shaped(target.type.shape))
    if b.chance(0.3):
        b.line(f"memref.copy {source}, {target} : {source.type} to {target.type}")
    else:
        generic(b, source, target, range(len(target.type.shape)))
    target.is_used = False
    return []


@move(0.5)
def size_of(b: Builder) -> list[Value]:
    x = b.some(b.rng.choice(["memref", "tensor"]))
    axis = b.constant(INDEX, b.rng.randrange(len(x.type.shape)))
    return [b.op(f"{x.type.kind}.dim {x}, {axis} : {x.type}", INDEX)]
