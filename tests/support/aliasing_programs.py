"""Random tensor programs that give bufferization every chance to share a buffer wrongly.

Each program is written twice, as MLIR and as NumPy. Its tensors hold integers, so both must agree
exactly. Any tensor may be used again after an op has updated it, and any may be returned.
"""

import math
import random
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
SHAPES: list[Shape] = [(4,), (4,), (4,), (2, 4), (2, 4), (4, 2), (8,), (1, 4), (2, 1, 2), (0, 4)]
# %n<i> is an argument that holds i, which the compiler can't see. %c<i> is a constant.
INDICES = 9


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Shape

    def __str__(self) -> str:
        return f"%{self.name}"


def join(items: Any) -> str:
    return ", ".join(map(str, items))


def names(tensors: Sequence[Tensor]) -> str:
    return "".join(f"{tensor.name}, " for tensor in tensors)


def updated(array: NDArray[Any], where: Any, values: Any) -> NDArray[Any]:
    copy = np.array(array)
    copy[where] = np.reshape(values, np.shape(copy[where]))
    return copy


class Program:
    """`text` has a function @main, whose results for `arguments` are `expected`."""

    def __init__(self, seed: int, size: int = 14) -> None:
        self.random = random.Random(seed)
        self.is_dynamic = self.random.random() < 0.3
        self.count = 0
        self.depth = 0
        self.functions: list[tuple[str, list[Shape], list[Shape]]] = []
        self.mlir: list[str] = []
        self.python: list[str] = []
        self.visible: list[Tensor] = []
        for index in range(self.random.randrange(3)):
            self.function(f"f{index}", self.random.choice(["private", ""]), size // 3)
        self.function("main", "", size)
        self.text = "\n".join(self.mlir) + "\n"

        numbers = np.random.default_rng(seed)
        tensors = [numbers.integers(-9, 10, shape, np.int32) for shape in self.functions[-1][1]]
        self.arguments: list[Any] = [*tensors, *map(str, range(INDICES))]
        scope = {"np": np, "updated": updated}
        exec("\n".join(self.python), scope)
        self.expected: Sequence[NDArray[Any]] = eval("main", scope)(*tensors)

    # Writing both programs

    def emit(self, mlir: str, python: str = "") -> None:
        self.mlir.append("  " * self.depth + mlir)
        self.python.append("  " * self.depth + python)

    def type(self, shape: Shape, element: str = "i32") -> str:
        return f"tensor<{''.join('?x' if self.is_dynamic else f'{n}x' for n in shape)}{element}>"

    def types(self, tensors: Sequence[Tensor]) -> str:
        return join(self.type(tensor.shape) for tensor in tensors)

    def typed(self, *tensors: Tensor) -> str:
        return f"{join(tensors)} : {self.types(tensors)}"

    def fresh(self, shape: Shape = ()) -> Tensor:
        self.count += 1
        return Tensor(f"v{self.count}", shape)

    def define(self, shape: Shape, mlir: str, python: str) -> Tensor:
        tensor = self.fresh(shape)
        self.emit(f"{tensor} = {mlir}", f"{tensor.name} = {python}")
        self.visible.append(tensor)
        return tensor

    def temporary(self, mlir: str) -> str:
        value = self.fresh()
        self.emit(f"{value} = {mlir}")
        return str(value)

    @contextmanager
    def region(self, arguments: Sequence[Tensor] = ()) -> Iterator[None]:
        outside = list(self.visible)
        self.visible += arguments
        self.depth += 1
        yield
        self.depth -= 1
        self.visible = outside

    def index(self, number: int) -> str:
        return f"%{self.random.choice('nnc')}{number}"

    def size(self, number: int) -> str:
        return self.index(number) if self.is_dynamic else str(number)

    def empty(self, shape: Shape, element: str = "i32") -> str:
        sizes = join(map(self.index, shape)) if self.is_dynamic else ""
        return self.temporary(f"tensor.empty({sizes}) : {self.type(shape, element)}")

    def pick(self, fits: Callable[[Shape], Any] = lambda shape: True) -> Tensor:
        """Prefers the latest tensors, so that updates form chains."""
        candidates = [tensor for tensor in self.visible if fits(tensor.shape)]
        if not candidates:
            return self.constant(next(shape for shape in SHAPES if fits(shape)))
        return self.random.choice(candidates[-self.random.choice([1, 3, 99]):])

    def like(self, shape: Shape) -> Tensor:
        if all(tensor.shape != shape for tensor in self.visible):
            return self.constant(shape)
        return self.pick(lambda other: other == shape)

    def some(self) -> list[Tensor]:
        first = self.pick()
        return [first, *(self.random.choice([self.pick(), self.like(first.shape)])
                         for _ in range(self.random.randrange(3)))]

    def function(self, name: str, visibility: str, size: int) -> None:
        shapes = self.random.choices(SHAPES[:self.random.choice([3, 5, 10])], k=3)
        arguments = [self.fresh(shape) for shape in shapes]
        header = len(self.mlir)
        self.emit("", f"def {name}({names(arguments)}):")
        with self.region(arguments):
            for number in range(INDICES):
                self.emit(f"%c{number} = arith.constant {number} : index")
            self.steps(size)
            results = self.some() + self.some()
            self.emit(f"return {self.typed(*results)}", f"return {names(results)}")
        self.emit("}")
        signature = [*map(self.typed, arguments), *(f"%n{i}: index" for i in range(INDICES))]
        self.mlir[header] = (f"func.func {visibility} @{name}({join(signature)}) "
                             f"-> ({self.types(results)}) {{")
        self.functions.append((name, shapes, [result.shape for result in results]))

    def steps(self, count: int) -> None:
        steps: list[Any] = [
            self.combine, self.combine, self.fill, self.insert, self.insert, self.slice,
            self.insert_slice, self.update_tile, self.reshape, self.select, self.scatter,
            self.transfer, self.pad, self.concat, self.narrow, self.call]
        if self.depth < 4:
            steps += [self.branch, self.switch, self.loop, self.loop, self.while_loop, self.forall]
        for _ in range(count):
            self.random.choice(steps)()

    # Ops that make or update a tensor

    def constant(self, shape: Shape) -> Tensor:
        values = [self.random.randrange(-9, 10) for _ in range(math.prod(shape))]
        static = f"tensor<{''.join(f'{n}x' for n in shape)}i32>"
        literal = np.reshape(values, shape).tolist() if values else ""
        value = self.temporary(f"arith.constant dense<{literal}> : {static}")
        return self.define(shape, f"tensor.cast {value} : {static} to {self.type(shape)}",
                           f"np.array({values}, np.int32).reshape({shape})")

    def generic(self, inputs: Sequence[Tensor], init: Tensor, maps: Sequence[str], body: str,
                python: str) -> Tensor:
        rank = len(inputs[0].shape)
        dims = join(f"d{i}" for i in range(rank))
        indexing = join(f"affine_map<({dims}) -> ({map or dims})>" for map in maps)
        block = join(f"%e{i}: i32" for i in range(len(maps)))
        kinds = join(['"parallel"'] * rank)
        return self.define(
            init.shape,
            f"linalg.generic {{indexing_maps = [{indexing}], iterator_types = [{kinds}]}} "
            f"ins({self.typed(*inputs)}) outs({self.typed(init)}) {{ ^bb0({block}): {body} "
            f"linalg.yield %r : i32 }} -> {self.type(init.shape)}", python)

    def combine(self, init: Any = None) -> Tensor:
        init = init or self.pick()
        a, b = self.like(init.shape), self.like(init.shape)
        index, other = self.random.choice([(1, b), (2, init)])
        if len(a.shape) == 1 and a.shape[0] and not self.is_dynamic and self.random.random() < 0.2:
            first, view = f"{a.shape[0] - 1} - d0", f"{a.name}[::-1]"
        else:
            first, view = "", a.name
        return self.generic(
            [a, b], init, [first, "", ""],
            f"%s = arith.addi %e0, %e0 : i32 %r = arith.subi %s, %e{index} : i32",
            f"np.asarray({view} + {view} - {other.name}, np.int32)")

    def scatter(self) -> None:
        """Writes every other row, and must keep the rest."""
        init = self.pick(lambda shape: shape and shape[0] >= 2)
        source = self.like((init.shape[0] // 2, *init.shape[1:]))
        start = self.random.randrange(2)
        strided = join([f"2 * d0 + {start}", *(f"d{i}" for i in range(1, len(init.shape)))])
        self.generic([source], init, ["", strided], "%r = arith.addi %e0, %e0 : i32",
                     f"updated({init.name}, np.s_[{start}:{2 * source.shape[0]}:2], "
                     f"{source.name} * np.int32(2))")

    def narrow(self) -> None:
        source = self.pick()
        types = self.type(source.shape), self.type(source.shape, "i8")
        low = self.temporary(f"arith.trunci {source} : {types[0]} to {types[1]}")
        self.define(source.shape, f"arith.extsi {low} : {types[1]} to {types[0]}",
                    f"{source.name}.astype(np.int8).astype(np.int32)")

    def position(self, tensor: Tensor) -> tuple[str, Shape]:
        position = tuple(self.random.randrange(size) for size in tensor.shape)
        return f"{tensor}[{join(map(self.index, position))}] : {self.type(tensor.shape)}", position

    def scalar(self) -> Tensor:
        source, value = self.pick(math.prod), self.fresh()
        mlir, position = self.position(source)
        self.emit(f"{value} = tensor.extract {mlir}", f"{value.name} = {source.name}[{position}]")
        return value

    def fill(self) -> None:
        value, init = self.scalar(), self.pick()
        into = self.empty(init.shape) if self.random.random() < 0.3 else init
        type = self.type(init.shape)
        self.define(init.shape, f"linalg.fill ins({value} : i32) outs({into} : {type}) -> {type}",
                    f"np.full({init.shape}, {value.name}, np.int32)")

    def insert(self) -> None:
        value, into = self.scalar(), self.pick(math.prod)
        mlir, position = self.position(into)
        self.define(into.shape, f"tensor.insert {value} into {mlir}",
                    f"updated({into.name}, {position}, {value.name})")

    def transfer(self) -> None:
        """Copies two elements of a first row, or only the first under a mask."""
        source, into = (self.pick(lambda shape: shape and all(shape) and shape[-1] >= 2)
                        for _ in range(2))
        zeros = [join(["%c0"] * len(tensor.shape)) for tensor in (source, into)]
        padding = self.temporary("arith.constant 0 : i32")
        vector = self.temporary(f"vector.transfer_read {source}[{zeros[0]}], {padding} : "
                                f"{self.type(source.shape)}, vector<2xi32>")
        count, mask = self.random.choice([1, 2]), ""
        if count == 1:
            mask = ", " + self.temporary(f"vector.create_mask {self.index(1)} : vector<2xi1>")
        self.define(into.shape,
                    f"vector.transfer_write {vector}, {into}[{zeros[1]}]{mask} : vector<2xi32>, "
                    f"{self.type(into.shape)}",
                    f"updated({into.name}, np.s_[{'0, ' * (len(into.shape) - 1)}:{count}], "
                    f"{source.name}.ravel()[:{count}])")

    def pad(self) -> None:
        source, value = self.pick(lambda shape: len(shape) == 1 and shape[0] <= 4), self.scalar()
        low, high = self.random.randrange(3), self.random.randrange(3)
        shape = (low + source.shape[0] + high,)
        self.define(shape, f"tensor.pad {source} low[{self.size(low)}] high[{self.size(high)}] "
                    f"{{ ^bb0(%i: index): tensor.yield {value} : i32 }} : "
                    f"{self.type(source.shape)} to {self.type(shape)}",
                    f"np.pad({source.name}, ({low}, {high}), constant_values={value.name})")

    def concat(self) -> None:
        a = self.pick(lambda shape: shape and shape[0] <= 4 and math.prod(shape) <= 8)
        b = self.like((self.random.choice([0, a.shape[0]]), *a.shape[1:]))
        shape = (a.shape[0] + b.shape[0], *a.shape[1:])
        self.define(shape, f"tensor.concat dim(0) {a}, {b} : ({self.types([a, b])}) -> "
                    f"{self.type(shape)}", f"np.concatenate([{a.name}, {b.name}])")

    # Views

    def window(self, whole: Tensor) -> tuple[str, str, Shape]:
        """A slice as MLIR and NumPy write it, and its shape. It may drop sizes of 1."""
        offsets, sizes, strides, ranges, shape = [], [], [], [], []
        for extent in whole.shape:
            stride = self.random.choice([1, 1, 2])
            offset = self.random.randrange(max(extent, 1))
            most = (extent - offset + stride - 1) // stride
            size = min(most, self.random.choice([0, 1, 1, 1, 2, 2, 8, 8]))
            is_dropped = size == 1 and self.random.random() < 0.5
            is_opaque = not extent or self.random.random() < 0.5
            offsets.append(f"%n{offset}" if is_opaque else str(offset))
            sizes.append("1" if is_dropped else self.size(size))
            strides.append(stride)
            ranges.append(f"{offset}:{offset + size * stride}:{stride}")
            shape += [] if is_dropped else [size]
        return (f"[{join(offsets)}] [{join(sizes)}] [{join(strides)}]", f"np.s_[{join(ranges)}]",
                tuple(shape))

    def extract(self, whole: Tensor, window: tuple[str, str, Shape]) -> Tensor:
        mlir, python, shape = window
        return self.define(shape, f"tensor.extract_slice {whole}{mlir} : "
                           f"{self.type(whole.shape)} to {self.type(shape)}",
                           f"{whole.name}[{python}].reshape({shape})")

    def replace(self, part: Tensor, whole: Tensor, window: tuple[str, str, Shape]) -> None:
        self.define(whole.shape, f"tensor.insert_slice {part} into {whole}{window[0]} : "
                    f"{self.type(part.shape)} into {self.type(whole.shape)}",
                    f"updated({whole.name}, {window[1]}, {part.name})")

    def slice(self) -> None:
        whole = self.pick(len)
        self.extract(whole, self.window(whole))

    def insert_slice(self) -> None:
        whole = self.pick(len)
        window = self.window(whole)
        self.replace(self.like(window[2]), whole, window)

    def update_tile(self) -> None:
        whole = self.pick(len)
        window = self.window(whole)
        tile = self.combine(self.extract(whole, window))
        self.steps(self.random.randrange(2))
        self.replace(self.random.choice([tile, self.like(tile.shape)]),
                     self.random.choice([whole, whole, self.like(whole.shape)]), window)

    def reshape(self) -> None:
        source = self.pick(lambda shape: shape and math.prod(shape) <= 8)
        count = math.prod(source.shape)
        if len(source.shape) > 1:
            shape: Shape = (count,)
            op = f"collapse_shape {source} [{list(range(len(source.shape)))}]"
        else:
            rows = self.random.choice([n for n in (1, 2, 4) if count % n == 0])
            shape = (rows, count // rows)
            op = f"expand_shape {source} [[0, 1]] output_shape [{join(map(self.size, shape))}]"
        self.define(shape, f"tensor.{op} : {self.type(source.shape)} into {self.type(shape)}",
                    f"{source.name}.reshape({shape})")

    # Control flow

    def condition(self) -> tuple[str, bool]:
        number = self.random.randrange(2)
        return self.temporary(f"arith.cmpi eq, {self.index(number)}, %c1 : index"), number == 1

    def select(self) -> None:
        (condition, holds), a = self.condition(), self.pick()
        b = self.like(a.shape)
        self.define(a.shape, f"arith.select {condition}, {a}, {b} : {self.type(a.shape)}",
                    a.name if holds else b.name)

    def call(self) -> None:
        if not self.functions:
            return
        name, inputs, outputs = self.random.choice(self.functions)
        arguments = [self.like(shape) for shape in inputs]
        results = [self.fresh(shape) for shape in outputs]
        self.emit(f"{join(results)} = func.call @{name}({join(arguments)}, "
                  f"{join(f'%n{i}' for i in range(INDICES))}) : ({self.types(arguments)}, "
                  f"{join(['index'] * INDICES)}) -> ({self.types(results)})",
                  f"{names(results)} = {name}({names(arguments)})")
        self.visible += results

    def body(self, arguments: Sequence[Tensor], results: Sequence[Tensor],
             terminator: str = "scf.yield") -> None:
        with self.region(arguments):
            self.steps(self.random.randrange(4))
            yielded = [self.like(result.shape) for result in results]
            self.emit(f"{terminator} {self.typed(*yielded)}",
                      f"{names(results)} = {names(yielded)}")

    def copies(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        return [self.fresh(tensor.shape) for tensor in tensors]

    def branch(self) -> None:
        (condition, holds), results = self.condition(), self.copies(self.some())
        self.emit(f"{join(results)} = scf.if {condition} -> ({self.types(results)}) {{",
                  f"if {holds}:")
        self.body([], results)
        self.emit("} else {", "else:")
        self.body([], results)
        self.emit("}")
        self.visible += results

    def switch(self) -> None:
        selector, results = self.random.randrange(3), self.copies(self.some())
        self.emit(f"{join(results)} = scf.index_switch {self.index(selector)} "
                  f"-> {self.types(results)}")
        for case, label in enumerate(["case 0", "case 1", "default"]):
            self.emit(f"{label} {{", f"if {case == selector}:")
            self.body([], results)
            self.emit("}")
        self.visible += results

    def loop(self) -> None:
        inits, trips, counter = self.some(), self.random.randrange(4), self.fresh()
        carried, results = self.copies(inits), self.copies(inits)
        self.emit("", f"{names(carried)} = {names(inits)}")
        self.emit(f"{join(results)} = scf.for {counter} = %c0 to {self.index(trips)} step %c1 "
                  f"iter_args({join(f'{a} = {b}' for a, b in zip(carried, inits))}) "
                  f"-> ({self.types(inits)}) {{", f"for _ in range({trips}):")
        self.body(carried, carried)
        self.emit("}", f"{names(results)} = {names(carried)}")
        self.visible += results

    def while_loop(self) -> None:
        inits, trips = self.some(), self.random.randrange(3)
        before, after = self.copies(inits), self.copies(self.some())
        results, count, again, total = self.copies(after), self.fresh(), self.fresh(), self.fresh()
        self.emit("", f"{names(before)} = {names(inits)}")
        self.emit(f"{total}, {join(results)} = scf.while ({count} = %c0, "
                  f"{join(f'{a} = {b}' for a, b in zip(before, inits))}) : "
                  f"(index, {self.types(inits)}) -> (index, {self.types(after)}) {{",
                  f"for {count.name} in range({trips + 1}):")
        with self.region(before):
            self.steps(self.random.randrange(3))
            passed = [self.like(tensor.shape) for tensor in after]
            goes_on = self.temporary(f"arith.cmpi ult, {count}, {self.index(trips)} : index")
            self.emit(f"scf.condition({goes_on}) {count}, {join(passed)} : index, "
                      f"{self.types(passed)}", f"{names(after)} = {names(passed)}")
            self.emit(f"}} do {{ ^bb0({again}: index, {join(map(self.typed, after))}):",
                      f"if {count.name} == {trips}: break")
        with self.region(after):
            self.steps(self.random.randrange(3))
            passed = [self.like(tensor.shape) for tensor in before]
            following = self.temporary(f"arith.addi {again}, %c1 : index")
            self.emit(f"scf.yield {following}, {join(passed)} : index, {self.types(passed)}",
                      f"{names(before)} = {names(passed)}")
        self.emit("}", f"{names(results)} = {names(after)}")
        self.visible += results

    def forall(self) -> None:
        """Each iteration replaces one row."""
        init = self.pick(lambda shape: shape and all(shape))
        row, shared, result = self.fresh(), self.fresh(init.shape), self.fresh(init.shape)
        shape = init.shape[1:]
        window = (f"[{join([row, *[0] * len(shape)])}] [{join([1, *map(self.size, shape)])}] "
                  f"[{join([1] * len(init.shape))}]", row.name, shape)
        self.emit("", f"{shared.name} = {result.name} = {init.name}")
        self.emit(f"{result} = scf.forall ({row}) in ({self.size(init.shape[0])}) shared_outs("
                  f"{shared} = {init}) -> {self.type(init.shape)} {{",
                  f"for {row.name} in range({init.shape[0]}):")
        with self.region():
            self.combine(self.extract(shared, window))
            self.steps(self.random.randrange(2))
            part = self.like(shape)
            self.emit(f"scf.forall.in_parallel {{ tensor.parallel_insert_slice {part} into "
                      f"{shared}{window[0]} : {self.type(shape)} into {self.type(init.shape)} }}",
                      f"{result.name} = updated({result.name}, {row.name}, {part.name})")
        self.emit("}")
        self.visible.append(result)
