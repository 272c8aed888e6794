"""Builds programs of linalg on tensors together with numpy's answers to them."""

from dataclasses import dataclass
from typing import Any, Callable, Optional, Sequence

import numpy as np
from numpy.typing import NDArray

import driver

Array = NDArray[Any]
TYPES = {"float32": "f32", "float64": "f64", "int8": "i8", "int32": "i32", "int64": "i64",
         "bool": "i1"}
# For each combiner: the op on floats, the op on integers, and numpy's.
COMBINERS: dict[str, tuple[str, str, Any]] = {
    "add": ("addf", "addi", np.add), "sub": ("subf", "subi", np.subtract),
    "mul": ("mulf", "muli", np.multiply), "max": ("maximumf", "maxsi", np.maximum),
    "min": ("minimumf", "minsi", np.minimum)}
FUNCTIONS: dict[str, Any] = {"tanh": np.tanh, "atan": np.arctan}


@dataclass
class Value:
    """An SSA value and what it holds. A scalar holds one element for each iteration."""

    name: str
    type: str
    array: Array

    @property
    def is_float(self) -> bool:
        return self.array.dtype.kind == "f"


# A tensor, and its subscripts as expressions of d0, d1, ..., valid in Python and in MLIR.
Access = tuple[Value, Sequence[str]]


def subscripts(loops: Sequence[int]) -> list[str]:
    return [f"d{loop}" for loop in loops]


class Program:
    """One function `main`. Each size is hidden from the compiler with chance `dynamic`."""

    def __init__(self, seed: int, dynamic: float = 0) -> None:
        self.rng = np.random.default_rng(seed)
        self.dynamic = dynamic
        self.lines: list[str] = []
        self.args = [Value("%zero", "index", np.zeros((), np.int64))]
        self.results: list[Value] = []
        self.grid: Sequence[Array] = []

    def pick(self, choices: Sequence[Any]) -> Any:
        return choices[self.rng.integers(len(choices))]

    def emit(self, text: str, type: str, array: Any) -> Value:
        value = Value(f"%v{len(self.lines)}", type, np.asarray(array))
        self.lines.append(f"{value.name} = {text}")
        return value

    def tensor_type(self, array: Array) -> str:
        sizes = ["?x" if self.rng.random() < self.dynamic else f"{n}x" for n in array.shape]
        return f"tensor<{''.join(sizes)}{TYPES[array.dtype.name]}>"

    def argument(self, array: Array) -> Value:
        self.args.append(Value(f"%arg{len(self.args)}", self.tensor_type(array), array))
        return self.args[-1]

    def small_integers(self, shape: Sequence[int], dtype: Any) -> Value:
        """An argument whose sums of products are exact in any order."""
        return self.argument(np.asarray(self.rng.integers(-4, 5, shape), dtype))

    def empty(self, shape: Sequence[int], dtype: Any) -> Value:
        array = np.zeros(shape, dtype)
        type = self.tensor_type(array)
        sizes = []
        for size, spelled in zip(shape, type.removeprefix("tensor<").split("x")):
            if spelled == "?":
                known = self.emit(f"arith.constant {size} : index", "index", size)
                sizes.append(self.emit(f"arith.addi {known.name}, %zero : index", "index", size))
        return self.emit(f"tensor.empty({', '.join(s.name for s in sizes)}) : {type}", type, array)

    def constant(self, number: float, dtype: Any) -> Value:
        array = np.asarray(number, dtype)
        type = TYPES[array.dtype.name]
        return self.emit(f"arith.constant {array.item()} : {type}", type, array)

    def filled(self, shape: Sequence[int], number: float, dtype: Any) -> Value:
        blank, scalar = self.empty(shape, dtype), self.constant(number, dtype)
        return self.emit(f"linalg.fill ins({scalar.name} : {scalar.type}) "
                         f"outs({blank.name} : {blank.type}) -> {blank.type}",
                         blank.type, blank.array + scalar.array)

    def every_other(self, tensor: Value) -> Value:
        """A strided view, without the first element along each axis."""
        array = tensor.array[(slice(1, None, 2),) * tensor.array.ndim]
        type = f"tensor<{''.join(f'{n}x' for n in array.shape)}{TYPES[array.dtype.name]}>"
        return self.emit(f"tensor.extract_slice {tensor.name}{[1] * array.ndim} "
                         f"{list(array.shape)} {[2] * array.ndim} : {tensor.type} to {type}",
                         type, array)

    def binary(self, combiner: str, a: Value, b: Value) -> Value:
        on_floats, on_integers, function = COMBINERS[combiner]
        op = on_floats if a.is_float else on_integers
        return self.emit(f"arith.{op} {a.name}, {b.name} : {a.type}", a.type,
                         function(a.array, b.array))

    def math(self, function: str, x: Value) -> Value:
        return self.emit(f"math.{function} {x.name} : {x.type}", x.type,
                         FUNCTIONS[function](x.array))

    def index(self, loop: int, like: Value) -> Value:
        """A loop's index, in the type of `like`."""
        index = self.emit(f"linalg.index {loop} : index", "index", self.grid[loop])
        integer = "i32" if like.is_float else like.type
        array = index.array.astype(like.array.dtype)
        cast = self.emit(f"arith.index_cast {index.name} : index to {integer}", integer, array)
        if not like.is_float:
            return cast
        return self.emit(f"arith.sitofp {cast.name} : i32 to {like.type}", like.type, array)

    def generic(self, extents: Sequence[int], inputs: Sequence[Access], output: Access,
                body: Callable[..., Value], combiner: Optional[str] = None) -> Value:
        """Writes `body` of the inputs' elements, or combines it with what is there."""
        self.grid = list(np.indices(tuple(extents)))
        loops = subscripts(range(len(extents)))
        scope = dict(zip(loops, self.grid))
        accesses = [*inputs, output]
        places = [tuple(eval(s, {}, scope) + np.zeros(extents, int) for s in script)
                  for _, script in accesses]
        start = len(self.lines)
        elements = [Value(f"%e{start}_{n}", TYPES[tensor.array.dtype.name], tensor.array[place])
                    for n, ((tensor, _), place) in enumerate(zip(accesses, places))]

        self.lines.append("")
        term = body(*elements[:-1])
        terms = np.broadcast_to(term.array, tuple(extents))
        init = output[0]
        array = init.array.copy()
        flat = np.broadcast_to(np.arange(array.size).reshape(array.shape)[places[-1]], terms.shape)
        if combiner:
            COMBINERS[combiner][2].at(array.reshape(-1), flat.ravel(), terms.ravel())
            term = self.binary(combiner, elements[-1], term)
        else:
            array.reshape(-1)[flat] = terms

        maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(s)})>" for _, s in accesses]
        kinds = ['"parallel"' if loop in output[1] else '"reduction"' for loop in loops]
        ins = (f"ins({', '.join(t.name for t, _ in inputs)} : "
               f"{', '.join(t.type for t, _ in inputs)}) " if inputs else "")
        self.lines[start] = (
            f"%v{start} = linalg.generic {{indexing_maps = [{', '.join(maps)}], "
            f"iterator_types = [{', '.join(kinds)}]}} {ins}outs({init.name} : {init.type}) {{\n"
            f"^bb0({', '.join(f'{e.name}: {e.type}' for e in elements)}):")
        self.lines.append(f"linalg.yield {term.name} : {term.type}\n}} -> {init.type}")
        return Value(f"%v{start}", init.type, array)

    def text(self) -> str:
        types = ", ".join(result.type for result in self.results)
        return "\n".join([
            f"func.func @main({', '.join(f'{a.name}: {a.type}' for a in self.args)})"
            f" -> ({types}) {{", *self.lines,
            f"return {', '.join(result.name for result in self.results)} : {types}\n}}\n"])

    def check(self, recipe: driver.Recipe, **params: Any) -> driver.Execution:
        """Runs the program and compares every result with numpy's."""
        run = driver.execute(self.text(), recipe, args=[0, *(a.array for a in self.args[1:])],
                             params=params)
        assert run.leaked_bytes == 0 and not run.written_args
        for actual, expected in zip(run.results, self.results, strict=True):
            tolerance = {"float32": 2e-5, "float64": 1e-12}.get(expected.array.dtype.name, 0)
            scale = np.abs(expected.array.astype(float)).max(initial=1)
            assert actual.shape == expected.array.shape, expected.name
            np.testing.assert_allclose(actual, expected.array, rtol=0, atol=tolerance * scale,
                                       err_msg=expected.name)
        return run


def add_random_graph(program: Program, sizes: Sequence[int], dtype: Any, steps: int) -> None:
    """Adds elementwise ops, broadcasts, transposes and reductions that share their operands.

    All tensors are over some of the axes whose lengths are `sizes`, in any order."""
    rng = program.rng
    is_float = np.dtype(dtype).kind == "f"

    def some_of(axes: Sequence[int]) -> list[int]:
        kept = [axis for axis in axes if rng.random() < 0.75]
        return [int(axis) for axis in rng.permutation(kept)] if rng.random() < 0.3 else kept

    def new_argument(axes: list[int]) -> tuple[Value, list[int]]:
        strided = rng.random() < 0.2 and bool(axes)
        shape = [2 * sizes[axis] + 1 if strided else sizes[axis] for axis in axes]
        tensor = (program.argument(np.asarray(rng.uniform(-1, 1, shape), dtype)) if is_float
                  else program.small_integers(shape, dtype))
        return program.every_other(tensor) if strided else tensor, axes

    def body(*elements: Value) -> Value:
        value = elements[0]
        for element in elements[1:]:
            value = program.binary(program.pick(list(COMBINERS)), value, element)
        if program.grid and rng.random() < 0.25:
            index = program.index(int(rng.integers(len(program.grid))), value)
            value = program.binary("min", value, index)
        # Squashing keeps rounding errors from growing.
        if is_float and (np.abs(value.array).max(initial=0) > 2 or rng.random() < 0.2):
            value = program.math(program.pick(["tanh", "tanh", "atan"]), value)
        return value

    everything = list(range(len(sizes)))
    pool = [new_argument(everything), *(new_argument(some_of(everything)) for _ in range(2))]
    unused: dict[str, Value] = {}
    for _ in range(steps):
        operands = [program.pick(pool[-4:]) for _ in range(rng.integers(1, 4))]
        axes = sorted({axis for _, used in operands for axis in used})
        combiner = program.pick([None] * 7 + ["add", "max", "sub"])
        if not combiner:
            axes = sorted({*axes, *some_of(everything)})
        kept = some_of(axes) if combiner else program.pick([axes, axes, axes[::-1]])
        shape = [sizes[axis] for axis in kept]
        init = program.filled(shape, 1, dtype) if combiner else program.empty(shape, dtype)
        *inputs, output = [(tensor, subscripts([axes.index(axis) for axis in used]))
                           for tensor, used in [*operands, (init, kept)]]
        result = program.generic([sizes[axis] for axis in axes], inputs, output, body, combiner)
        for tensor, _ in operands:
            unused.pop(tensor.name, None)
        unused[result.name] = result
        if rng.random() < 0.1:
            program.results.append(unused.pop(result.name))
        pool.append((result, kept))
    program.results += unused.values()
