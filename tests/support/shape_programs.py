"""Seeded random functions that slice, reshape and swap tensors of awkward shapes.

Sizes may be 0, 1 or dynamic. The generator knows the size that each dynamic axis will have, so
every access is in bounds. Only the integer argument decides branches, trips and offsets.
"""

import math
import random
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple
    dynamic: tuple

    @property
    def type(self):
        return self.type_of("f64")

    def type_of(self, element):
        sizes = ["?" if hidden else str(size) for size, hidden in zip(self.shape, self.dynamic)]
        return f"tensor<{'x'.join([*sizes, element])}>"


def join(items):
    return ", ".join(map(str, items))


class Writer:
    def __init__(self, seed, narrow):
        self.random = random.Random(seed)
        self.lines = []
        self.count = 0
        self.scope = []
        self.kinds = [self.elementwise, self.extract, self.extract, self.insert, self.collapse,
                      self.expand, self.reshape, self.pad, self.concat, self.strided_output,
                      self.map_with_init, self.switch, self.loop, self.loop]
        self.kinds += [self.round] * narrow

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def define(self, like, text):
        """Emits an op whose result has the type of `like`."""
        return replace(like, name=self.emit(text))

    def chance(self, probability=0.4):
        return self.random.random() < probability

    def index(self, number, dynamic=True):
        return self.emit(f"arith.constant {number} : index") if dynamic else str(number)

    def shaped(self, shape):
        shape = tuple(shape)
        return Tensor("", shape, tuple(self.chance() for _ in shape))

    def sizes(self, tensor):
        return join(map(self.index, tensor.shape, tensor.dynamic))

    def partner(self, x):
        """A value of the type and shape of `x`."""
        return self.random.choice([x] + [y for y in self.scope if replace(y, name=x.name) == x])

    def elementwise(self, x):
        op = self.random.choice(["addf", "mulf"])
        both = self.emit(f"arith.{op} {x.name}, {self.partner(x).name} : {x.type}")
        return self.define(x, f"math.sin {both} : {x.type}")

    def round(self, x):
        narrow = x.type_of(self.random.choice(["bf16", "f16", "f32"]))
        rounded = self.emit(f"arith.truncf {x.name} : {x.type} to {narrow}")
        square = self.emit(f"arith.mulf {rounded}, {rounded} : {narrow}")
        return self.define(x, f"arith.extf {square} : {narrow} to {x.type}")

    def choose_part(self, x):
        """The shape of a slice of `x`, and the type that it gets by dropping unit axes."""
        full = self.shaped(self.random.choice([size, size, min(size, 1), min(size, 1),
                                               self.random.randint(0, size)]) for size in x.shape)
        kept = [axis for axis, size in enumerate(full.shape)
                if size != 1 or full.dynamic[axis] or self.chance()]
        return full, Tensor("", *(tuple(row[axis] for axis in kept)
                                  for row in (full.shape, full.dynamic)))

    def place(self, x, part):
        """The offsets, sizes and strides of some slice of `x` with the shape of `part`."""
        offsets, strides = [], []
        for whole, size in zip(x.shape, part.shape):
            stride = 2 if 2 * size - 1 <= whole and self.chance() else 1
            slack = whole - max(stride * (size - 1) + 1, 0)
            offset = self.random.randint(0, slack)
            if offset == whole or self.chance():
                offset = self.emit(f"arith.minui %n, {self.index(offset)} : index")
            offsets.append(offset)
            strides.append(self.index(stride, self.chance(0.2)))
        return f"[{join(offsets)}] [{self.sizes(part)}] [{join(strides)}]"

    def slice(self, x, full, part):
        return self.define(
            part, f"tensor.extract_slice {x.name}{self.place(x, full)} : {x.type} to {part.type}")

    def extract(self, x):
        return self.slice(x, *self.choose_part(x))

    def insert(self, x):
        full, part = self.choose_part(x)
        part = self.elementwise(self.slice(self.partner(x), full, part))
        return self.define(x, f"tensor.insert_slice {part.name} into {x.name}"
                              f"{self.place(x, full)} : {part.type} into {x.type}")

    def collapse(self, x):
        if len(x.shape) < 2:
            return self.expand(x)
        at = self.random.randrange(len(x.shape) - 1)
        groups = [[axis] for axis in range(len(x.shape))]
        groups[at:at + 2] = [[at, at + 1]]
        y = Tensor("", tuple(math.prod(x.shape[axis] for axis in group) for group in groups),
                   tuple(any(x.dynamic[axis] for axis in group) for group in groups))
        return self.define(y, f"tensor.collapse_shape {x.name} {groups} : {x.type} into {y.type}")

    def factors(self, size):
        first = self.random.choice([n for n in range(1, max(size, 2) + 1) if size % n == 0])
        return tuple(self.random.sample([first, size // first], 2))

    def expand(self, x):
        if not 0 < len(x.shape) < 4:
            return self.reshape(x)
        at = self.random.randrange(len(x.shape))
        hidden = (False, False)
        if x.dynamic[at]:
            hidden = self.random.choice([(True, True), (True, False), (False, True)])
        y = Tensor("", x.shape[:at] + self.factors(x.shape[at]) + x.shape[at + 1:],
                   x.dynamic[:at] + hidden + x.dynamic[at + 1:])
        groups = [[axis] for axis in range(len(y.shape))]
        groups[at:at + 2] = [[at, at + 1]]
        return self.define(y, f"tensor.expand_shape {x.name} {groups} output_shape "
                              f"[{self.sizes(y)}] : {x.type} into {y.type}")

    def reshape(self, x):
        y = self.shaped(self.factors(math.prod(x.shape)))
        shape = self.emit(f"tensor.from_elements {join(map(self.index, y.shape))} "
                          ": tensor<2xindex>")
        return self.define(
            y, f"tensor.reshape {x.name}({shape}) : ({x.type}, tensor<2xindex>) -> {y.type}")

    def pad(self, x):
        if not x.shape or math.prod(x.shape) > 30:
            return self.extract(x)
        low, high = ([self.random.randrange(2) for _ in x.shape] for _ in range(2))
        y = replace(x, shape=tuple(map(sum, zip(low, x.shape, high))))
        indices = join(f"{self.name()}: index" for _ in x.shape)
        return self.define(y, f"tensor.pad {x.name} low{low} high{high} {{ ^bb0({indices}):\n"
                              f"tensor.yield %s : f64 }} : {x.type} to {y.type}")

    def resized(self, x, axis, size):
        return replace(x, shape=x.shape[:axis] + (size,) + x.shape[axis + 1:])

    def concat(self, x):
        if not x.shape:
            return self.reshape(x)
        axis = self.random.randrange(len(x.shape))
        part = self.resized(x, axis, self.random.randint(0, min(x.shape[axis], 2)))
        y = self.resized(x, axis, x.shape[axis] + part.shape[axis])
        a, b = self.random.sample([x, self.slice(x, part, part)], 2)
        return self.define(y, f"tensor.concat dim({axis}) {a.name}, {b.name} : "
                              f"({a.type}, {b.type}) -> {y.type}")

    def body(self, element, old, label):
        op = self.random.choice(["addf", "mulf"])
        other = self.random.choice([old, old, "%s"])
        result = self.name()
        return (f"{label}\n{result} = arith.{op} {other}, {element} : f64\n"
                f"linalg.yield {result} : f64 }}")

    def strided_output(self, x):
        if not x.shape or min(x.shape) == 0:
            return self.extract(x)
        axis, start = self.random.randrange(len(x.shape)), self.random.randrange(2)
        part = self.resized(x, axis, (x.shape[axis] + 1 - start) // 2)
        if 0 in part.shape:
            return self.extract(x)
        part = self.slice(self.partner(x), part, part)
        loops = [f"d{n}" for n in range(len(x.shape))]
        strided = [f"2 * {d} + {start}" if n == axis else d for n, d in enumerate(loops)]
        maps = join(f"affine_map<({join(loops)}) -> ({join(at)})>" for at in (loops, strided))
        kinds = join(['"parallel"'] * len(loops))
        element, old = self.name(), self.name()
        body = self.body(element, old, f"{{ ^bb0({element}: f64, {old}: f64):")
        return self.define(x, f"linalg.generic {{indexing_maps = [{maps}], iterator_types = "
                              f"[{kinds}]}} ins({part.name} : {part.type}) "
                              f"outs({x.name} : {x.type}) {body} -> {x.type}")

    def map_with_init(self, x):
        element, old = self.name(), self.name()
        body = self.body(element, old, f"({element}: f64, {old}: f64) {{")
        return self.define(x, f"linalg.map ins({self.partner(x).name} : {x.type}) "
                              f"outs({x.name} : {x.type}) {body}")

    def region(self, x, arguments=()):
        """Emits a few ops, and yields two values like `x`, which may be one and the same."""
        outer = list(self.scope)
        self.scope += arguments
        choices = [x, *arguments, *arguments]
        for _ in range(self.random.randrange(3)):
            kinds = [self.elementwise, self.insert, self.insert, self.map_with_init]
            kind = self.random.choice(kinds + [self.switch, self.loop] * (self.depth < 2))
            choices += [self.nested(kind, self.random.choice(choices))] * 2
        self.scope = outer
        return join(self.random.choice(choices).name for _ in range(2))

    def nested(self, kind, x):
        self.depth += 1
        result = kind(x)
        self.depth -= 1
        return result

    def combine(self, x, results):
        product = self.emit(f"arith.mulf {results}#0, {results}#0 : {x.type}")
        both = self.emit(f"arith.addf {product}, {results}#1 : {x.type}")
        return self.define(x, f"math.sin {both} : {x.type}")

    def switch(self, x):
        results, types = self.name(), f"{x.type}, {x.type}"
        self.lines.append(f"{results}:2 = scf.index_switch %n -> {types}")
        for label in [*(f"case {n}" for n in self.random.sample(range(4), 2)), "default"]:
            self.lines.append(f"{label} {{")
            self.lines.append(f"scf.yield {self.region(x)} : {types} }}")
        return self.combine(x, results)

    def loop(self, x):
        results, types = self.name(), f"{x.type}, {x.type}"
        a, b, c, d = (replace(x, name=self.name()) for _ in range(4))
        inits = f"{a.name} = {x.name}, {b.name} = {self.partner(x).name}"
        zero, one, counter = self.index(0), self.index(1), self.name()
        end = self.random.choice(["%n", "%n", zero, self.index(2)])
        if self.chance(0.7):
            self.lines.append(f"{results}:2 = scf.for {counter} = {zero} to {end} step {one} "
                              f"iter_args({inits}) -> ({types}) {{")
            self.lines.append(f"scf.yield {self.region(x, [a, b])} : {types} }}")
            return self.combine(x, results)
        types += ", index"
        self.lines.append(f"{results}:3 = scf.while ({inits}, {counter} = {zero}) : "
                          f"({types}) -> ({types}) {{")
        more, done = self.emit(f"arith.cmpi ult, {counter}, {end} : index"), self.name()
        self.lines.append(f"scf.condition({more}) {self.region(x, [a, b])}, {counter} : {types}\n"
                          f"}} do {{ ^bb0({c.name}: {x.type}, {d.name}: {x.type}, {done}: index):")
        following = self.emit(f"arith.addi {done}, {one} : index")
        self.lines.append(f"scf.yield {self.region(x, [c, d])}, {following} : {types} }}")
        return self.combine(x, results)

    def function(self, name, dynamic_size, length):
        n = dynamic_size
        self.scope = [Tensor("%a", (n, n), (True, True)),
                      Tensor("%b", (2, 1, n), (False, False, True)),
                      Tensor("%c", (1, 3), (False, False))]
        self.depth = 0
        arguments = join(f"{x.name}: {x.type}" for x in self.scope)
        for _ in range(length):
            x = self.random.choice(self.scope + self.scope[-1:] * 3)
            self.scope.append(self.nested(self.random.choice(self.kinds), x))

        # Every value counts toward the first result.
        total = self.emit("tensor.from_elements %s : tensor<f64>")
        for x in self.scope[3:]:
            wave = self.emit(f"math.sin {x.name} : {x.type}")
            total = self.emit(f"linalg.reduce {{ arith.addf }} ins({wave} : {x.type}) outs({total} "
                              f": tensor<f64>) dimensions = {list(range(len(x.shape)))}")
        last = self.scope[-1]
        static = replace(last, dynamic=(False,) * len(last.shape)).type
        result = self.emit(f"tensor.cast {last.name} : {last.type} to {static}")
        return (f"\nfunc.func @{name}({arguments}, %s: f64, %n: index) -> (tensor<f64>, {static}) "
                + "{\n" + "\n".join(self.lines)
                + f"\nreturn {total}, {result} : tensor<f64>, {static}\n}}\n")


def function(seed, dynamic_size, length=6, narrow=False):
    """`@seedN`, whose dynamic arguments must have `dynamic_size` on each such axis.

    With `narrow`, it also computes in floats of fewer bits.
    """
    return Writer(seed, narrow).function(f"seed{seed}", dynamic_size, length)
