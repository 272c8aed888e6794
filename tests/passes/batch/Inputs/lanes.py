"""Runs each public function of a module batched, and compares it with the original lane by lane.

Each function is batched with several sizes and sets of shared arguments. Floats are random, a
dynamic dimension is 3, and integers are 0, 1 or 2, unless a comment above the function gives the
four lanes' values of an argument:

    // LANES: %n = 5, 0, 2, 7

A shared argument has lane 0's value, and `// SHARED: %n` makes one shared in every case. No op may
fall back to a loop over the lanes unless --fallback is given.
"""

import argparse
import itertools
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

import numpy as np
from numpy.typing import NDArray

import driver

LANES = 4
SIZES = (("4",), ("?",), ("2", "2"), ("?", "?"), ("1", "?"))
LOG_LENGTH = 100_000

Shape = tuple[str, ...]


@dataclass(frozen=True)
class Type:
    container: Optional[str]
    shape: Shape
    element: str

    @staticmethod
    def parse(text: str) -> "Type":
        match = re.fullmatch(r"(tensor|memref)<((?:[\d?]+x)*)(.*)>", text)
        if not match:
            return Type(None, (), text)
        return Type(match[1], tuple(match[2].split("x")[:-1]), match[3])

    def batched(self, sizes: Shape) -> "Type":
        return Type(self.container or "tensor", sizes + self.shape, self.element)

    def __str__(self) -> str:
        if not self.container:
            return self.element
        return f"{self.container}<{'x'.join([*self.shape, self.element])}>"


@dataclass
class Function:
    name: str
    arguments: list[Type]
    results: list[Type]
    # For each argument, the values of all lanes.
    inputs: list[NDArray[Any]]


def make_input(type: Type, rng: np.random.Generator) -> NDArray[Any]:
    shape = [LANES] + [3 if size == "?" else int(size) for size in type.shape]
    if type.element == "i1":
        return np.array(rng.permutation(np.arange(np.prod(shape)) % 2 == 0).reshape(shape))
    if type.element.startswith("i"):
        return np.array(rng.permutation(np.arange(np.prod(shape)) % 3).reshape(shape))
    real, imaginary = rng.integers(-128, 128, [2, *shape]) / 64 + 1 / 128
    return np.array(real + 1j * imaginary if type.element.startswith("complex") else real)


def find_functions(text: str) -> Iterator[Function]:
    rng = np.random.default_rng(0)
    header = r"^((?://.*\n)*)func\.func @(\w+)\(([^)]*)\)\s*(?:->\s*\(?([^){]*)\)?)?\s*\{"
    for comments, name, arguments, results in re.findall(header, text, re.MULTILINE):
        given = dict(re.findall(r"// LANES: (%\w+) = (.*)", comments))
        function = Function(name, [], [Type.parse(t) for t in re.findall(r"[^,\s]+", results)], [])
        for value, spelling in re.findall(r"(%\w+): ([^,\s]+)", arguments):
            function.arguments.append(Type.parse(spelling))
            function.inputs.append(np.array(json.loads(f"[{given[value]}]")) if value in given
                                   else make_input(function.arguments[-1], rng))
        for value in re.findall(r"// SHARED: (%\w+)", comments):
            position = re.findall(r"%\w+", arguments).index(value)
            function.inputs[position] = function.inputs[position][:1]
        yield function


def choose_sharings(function: Function) -> list[tuple[bool, ...]]:
    """Nothing shared, then each argument as the odd one out."""
    always = [len(values) == 1 for values in function.inputs]
    positions = range(len(always))
    sharings = [tuple(always)]
    for odd, is_shared in itertools.product(positions, (True, False)):
        sharings.append(tuple(always[i] or (i == odd) == is_shared for i in positions))
    return list(dict.fromkeys(sharings))


def spell(values: Any) -> str:
    if isinstance(values, list):
        return f"[{', '.join(map(spell, values))}]"
    if isinstance(values, complex):
        return f"({values.real}, {values.imag})"
    return json.dumps(values)


def make_recorder(name: str, type: Type) -> str:
    """A function that appends a value's sizes and elements to the log."""
    lines = [f"func.func private @{name}(%log: memref<?xf64>, %v: {type}) {{",
             "%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]

    def append(value: str, element: str) -> None:
        if element == "index":
            lines.append(f"{value}_int = arith.index_cast {value} : index to i64")
            append(f"{value}_int", "i64")
        elif element.startswith("complex"):
            for part in ("re", "im"):
                lines.append(f"{value}_{part} = complex.{part} {value} : {element}")
                append(f"{value}_{part}", element[len("complex<"):-1])
        elif element != "f64":
            cast = "extf" if element[0] == "f" else "uitofp" if element == "i1" else "sitofp"
            lines.append(f"{value}_float = arith.{cast} {value} : {element} to f64")
            append(f"{value}_float", "f64")
        else:
            lines.append(f"func.call @append(%log, {value}) : (memref<?xf64>, f64) -> ()")

    dims = range(len(type.shape))
    for dim in dims:
        lines.append(f"%k{dim} = arith.constant {dim} : index")
        lines.append(f"%n{dim} = {type.container}.dim %v, %k{dim} : {type}")
        append(f"%n{dim}", "index")
    lines += [f"scf.for %i{dim} = %c0 to %n{dim} step %c1 {{" for dim in dims]
    if type.container:
        read = "tensor.extract" if type.container == "tensor" else "memref.load"
        lines.append(f"%e = {read} %v[{', '.join(f'%i{dim}' for dim in dims)}] : {type}")
    append("%e" if type.container else "%v", type.element)
    return "\n".join([*lines, "}" * len(dims), "return }"])


APPEND = """
func.func private @append(%log: memref<?xf64>, %x: f64) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f64
  %count = memref.load %log[%c0] : memref<?xf64>
  %next = arith.addf %count, %one : f64
  memref.store %next, %log[%c0] : memref<?xf64>
  %int = arith.fptosi %next : f64 to i64
  %at = arith.index_cast %int : i64 to index
  memref.store %x, %log[%at] : memref<?xf64>
  return
}
"""


@dataclass
class Program:
    """Functions that each make one call and log its results, and what they logged."""

    functions: list[str] = field(default_factory=list)
    recorders: dict[Type, str] = field(default_factory=dict)
    log: Iterator[float] = iter(())
    lines: list[str] = field(default_factory=list)

    def emit(self, op: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, values: NDArray[Any], type: Type) -> str:
        static = Type("tensor", tuple(map(str, values.shape)), type.element)
        value = self.emit(f"arith.constant dense<{spell(values.tolist())}> : {static}")
        if not type.container:
            return self.emit(f"tensor.extract {value}[] : {static}")
        if type.container == "memref":
            buffer_type = Type("memref", static.shape, type.element)
            buffer = self.emit(f"memref.alloc() : {buffer_type}")
            self.lines.append(f"bufferization.materialize_in_destination {value} in writable "
                              f"{buffer} : ({static}, {buffer_type}) -> ()")
            value, static = buffer, buffer_type
        return self.emit(f"{type.container}.cast {value} : {static} to {type}")

    def record(self, value: str, type: Type) -> None:
        general = Type(type.container, ("?",) * len(type.shape), type.element)
        if type != general:
            value = self.emit(f"{type.container}.cast {value} : {type} to {general}")
        name = self.recorders.setdefault(general, f"record{len(self.recorders)}")
        self.lines.append(f"func.call @{name}(%log, {value}) : (memref<?xf64>, {general}) -> ()")

    def call(self, callee: str, settings: str, values: Sequence[str], arguments: Sequence[Type],
             results: Sequence[Type]) -> None:
        """Logs the results, and then the buffers among the arguments."""
        names = [f"%r{len(self.lines)}_{i}" for i in range(len(results))]
        self.lines.append(
            f"{', '.join(names)}{' = ' if names else ''}{callee}({', '.join(values)}) {settings}"
            f" : ({', '.join(map(str, arguments))}) -> ({', '.join(map(str, results))})")
        for name, type in zip(names, results):
            self.record(name, type)
        for value, type in zip(values, arguments):
            if type.container == "memref":
                self.record(value, type)

    def end_function(self) -> None:
        self.functions.append("\n".join(self.lines))
        self.lines = []

    def run(self, module: str, recipe: driver.Recipe) -> str:
        signature = "(%log: memref<?xf64>)"
        parts = [module, APPEND, *(make_recorder(n, t) for t, n in self.recorders.items())]
        parts += [f"func.func private @case{i}{signature} {{\n{body}\nreturn }}"
                  for i, body in enumerate(self.functions)]
        parts += [f"func.func @run_cases{signature} {{",
                  *(f"call @case{i}(%log) : (memref<?xf64>) -> ()"
                    for i in range(len(self.functions))), "return }"]
        execution = driver.execute("\n".join(parts), recipe, "run_cases", [np.zeros(LOG_LENGTH)],
                                   flags=["-v", "-O", "0"])
        assert execution.leaked_bytes == 0, f"{execution.leaked_bytes} bytes leaked"
        log = execution.written_args[0]
        self.log = iter(log[1:int(log[0]) + 1])
        return execution.stderr

    def read(self, type: Type) -> NDArray[Any]:
        shape = [int(next(self.log)) for _ in type.shape]
        shape += [2] * type.element.startswith("complex")
        return np.fromiter(self.log, float, int(np.prod(shape))).reshape(shape)


@dataclass
class Case:
    function: Function
    shared: tuple[bool, ...]
    sizes: Shape

    @property
    def axes(self) -> tuple[int, ...]:
        return (LANES,) if len(self.sizes) == 1 else (1, LANES) if "1" in self.sizes else (2, 2)

    @property
    def arguments(self) -> list[Type]:
        return [type if is_shared else type.batched(self.sizes)
                for type, is_shared in zip(self.function.arguments, self.shared)]

    def add_to(self, program: Program) -> None:
        function = self.function
        values = [program.constant(lanes[0] if is_shared
                                   else lanes.reshape(self.axes + lanes.shape[1:]), type)
                  for lanes, type, is_shared in zip(function.inputs, self.arguments, self.shared)]
        program.call(f"enzyme.batch @{function.name}", f"<batch_shape = [{', '.join(self.sizes)}]>",
                     values, self.arguments, [t.batched(self.sizes) for t in function.results])
        for lane in range(LANES):
            values = [
                value if is_shared and lane > 0
                else program.constant(lanes[0 if is_shared else lane], type)
                for value, lanes, type, is_shared
                in zip(values, function.inputs, function.arguments, self.shared)]
            program.call(f"func.call @{function.name}", "", values, function.arguments,
                         function.results)
        program.end_function()

    def check(self, program: Program) -> None:
        function = self.function
        outputs = [(type, type.batched(self.sizes)) for type in function.results]
        outputs += [(type, batched) for type, batched in zip(function.arguments, self.arguments)
                    if type.container == "memref"]
        actual = [program.read(batched) for _, batched in outputs]
        by_lane = [[program.read(type) for type, _ in outputs] for _ in range(LANES)]
        for index, (type, batched) in enumerate(outputs):
            lanes = np.array([results[index] for results in by_lane])
            # A shared buffer ends as the last lane leaves it.
            expected = lanes[-1] if type == batched else lanes.reshape(self.axes + lanes.shape[1:])
            where = f"@{function.name}, output {index}, sizes {self.sizes}, shared {self.shared}"
            assert actual[index].shape == expected.shape, f"{where}: {actual[index].shape}"
            np.testing.assert_allclose(actual[index], expected, atol=1e-12, err_msg=where,
                                       rtol=1e-5 if "f32" in type.element else 1e-10)


def run_cases(module: str, cases: Sequence[Case], recipe: driver.Recipe = "llvm",
              expect_fallback: Optional[bool] = False) -> None:
    program = Program()
    for case in cases:
        case.add_to(program)
    remarks = program.run(module, recipe)
    fallbacks = [line for line in remarks.splitlines() if "falls back" in line]
    assert expect_fallback in (None, bool(fallbacks)), "\n".join(fallbacks) or "nothing fell back"
    for case in cases:
        case.check(program)
    assert next(program.log, None) is None


def choose_cases(module: str) -> list[Case]:
    functions = list(find_functions(module))
    assert len(functions) == module.count("\nfunc.func @"), "a signature wasn't understood"
    sizes = itertools.cycle(SIZES)
    return [Case(function, shared, SIZES[0] if all(shared) else next(sizes))
            for function in functions for shared in choose_sharings(function)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("--fallback", action="store_true", help="expect loops over the lanes")
    parser.add_argument("--first", action="append", default=[], help="a pass to run first")
    parser.add_argument("--recipe", default="llvm", help="the built-in recipe to compile with")
    options = parser.parse_args()
    text = options.module.read_text()
    run_cases(text, choose_cases(text), [*options.first, {"include": options.recipe}],
              options.fallback)
