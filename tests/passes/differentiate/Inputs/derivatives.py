"""Checks derivatives by running them.

Each public function of a module is a case. Its forward derivative is compared with central
differences, and its reverse derivative with the forward one: for any tangent v and seed w,
<w, J v> = <J^T w, v>. One program runs all cases, and must free what it allocates.

A memref argument counts as both input and output. Floats are drawn from 0.2 to 0.9, integer
arguments are 3, and dynamic sizes are 4.
"""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import driver

INPUTS = Path(__file__).parent
STEP = 1e-6
TYPE = r"(?:tensor|memref)<(?:[^<>]|<[^<>]*>)*>|complex<\w+>|\w+"
HEADER = re.compile(r"^func\.func @(\w+)\(([^)]*)\)\s*(?:->([^{]*))?\{", re.M)


def is_float(type):
    return re.search(r"f64", type) is not None


def is_buffer(type):
    return type.startswith("memref")


def shape_of(type):
    sizes = re.match(r"(?:\w+<((?:[\d?]+x)*))?", type).group(1) or ""
    return tuple(4 if size == "?" else int(size) for size in sizes.split("x") if size)


def element_of(type):
    return re.search(r"complex<f64>|f64|index|i\d+", type).group()


def tensor_of(type, shape):
    return "tensor<" + "".join(f"{size}x" for size in shape) + element_of(type) + ">"


@dataclass
class Case:
    name: str
    arguments: list
    results: list

    def vjp(self):
        """The reverse derivative, as a case of its own."""
        floats = [type for type in self.arguments if is_float(type)]
        arguments = [t for type in self.arguments
                     for t in [type] * (2 if is_buffer(type) and is_float(type) else 1)]
        return Case(f"vjp_{self.name}", arguments + [t for t in self.results if is_float(t)],
                    self.results + [type for type in floats if not is_buffer(type)])

    def jvp(self):
        def doubled(types):
            return [t for type in types for t in [type] * (2 if is_float(type) else 1)]
        return Case(f"jvp_{self.name}", doubled(self.arguments), doubled(self.results))

    def batched(self):
        """The form with two lanes, which share the integers."""
        def wide(type):
            return re.sub("<", "<2x", type, 1) if type.startswith(("tensor", "memref")) else (
                f"tensor<2x{type}>")
        return Case(f"batched_{self.name}", [wide(t) if is_float(t) else t for t in self.arguments],
                    [wide(type) for type in self.results])

    def batch_step(self, name):
        shared = [at for at, type in enumerate(self.arguments) if not is_float(type)]
        return {"batch": {"function": self.name, "sizes": [2], "name": name,
                          "shared": shared or None}}


def cases_of(ir):
    return [Case(name, re.findall(rf":\s*({TYPE})", arguments), re.findall(TYPE, results))
            for name, arguments, results in HEADER.findall(ir)]


def literal(value):
    if np.ndim(value):
        return "[" + ", ".join(literal(item) for item in value) + "]"
    if np.iscomplexobj(value):
        return f"({value.real:.17e}, {value.imag:.17e})"
    return f"{value:.17e}" if isinstance(value, float) else str(value)


class Main:
    """Writes a function that makes calls and returns all that they yield or write."""

    def __init__(self):
        self.lines = []
        self.returned = []

    def emit(self, text):
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, type, value):
        shape = shape_of(type)
        static = tensor_of(type, shape)
        name = self.emit(f"arith.constant dense<{literal(value)}> : {static}")
        if not type.startswith(("tensor", "memref")):
            return self.emit(f"tensor.extract {name}[] : {static}")
        if not is_buffer(type):
            return self.emit(f"tensor.cast {name} : {static} to {type}")
        plain = static.replace("tensor", "memref")
        buffer = self.emit(f"memref.alloc() : {plain}")
        self.lines.append(f"bufferization.materialize_in_destination {name} in writable {buffer}"
                          f" : ({static}, {plain}) -> ()")
        return self.emit(f"memref.cast {buffer} : {plain} to {type}")

    def call(self, case, values):
        """Returns where to find the results, and the final contents of the buffers."""
        operands = [self.constant(*pair) for pair in zip(case.arguments, values)]
        call = (f"func.call @{case.name}({', '.join(operands)}) : "
                f"({', '.join(case.arguments)}) -> ({', '.join(case.results)})")
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name}:{len(case.results)} = {call}" if case.results else call)
        results = [self.keep(f"{name}#{i}", type) for i, type in enumerate(case.results)]
        return results, [self.keep(*pair) for pair in zip(operands, case.arguments)
                         if is_buffer(pair[1]) and is_float(pair[1])]

    def keep(self, name, type):
        self.returned.append((name, type))
        return len(self.returned) - 1

    def text(self):
        names, types = (", ".join(column) for column in zip(*self.returned))
        body = "\n".join(self.lines)
        return f"func.func @main() -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}\n"


def draw(random, type):
    shape = shape_of(type)
    if not is_float(type):
        return np.full(shape, 1 if element_of(type) == "i1" else 3)[()]
    value = random.uniform(0.2, 0.9, shape)
    return (value + 1j * random.uniform(0.2, 0.9, shape) if "complex" in type else value)[()]


def dot(left, right):
    assert [np.shape(a) for a in left] == [np.shape(b) for b in right], "shapes differ"
    return sum(np.vdot(a, b).real for a, b in zip(left, right))


def plan(main, case):
    """Adds the calls for one case, and returns a function that judges their outcome."""
    random = np.random.default_rng(zlib.crc32(case.name.encode()))
    inputs = [(type, draw(random, type), draw(random, type) - 0.5, draw(random, type))
              for type in case.arguments]
    floats = [entry for entry in inputs if is_float(entry[0])]
    seeds = [draw(random, type) for type in case.results if is_float(type)]

    def moved(step):
        return [x + step * v if is_float(type) else x for type, x, v, _ in inputs]

    above, below = main.call(case, moved(STEP)), main.call(case, moved(-STEP))
    forward = main.call(case.jvp(), [
        value for type, x, v, _ in inputs for value in ([x, v] if is_float(type) else [x])])
    reverse = main.call(case.vjp(), [
        value for type, x, _, w in inputs
        for value in ([x, w] if is_float(type) and is_buffer(type) else [x])] + seeds)

    def judge(outcome):
        def float_outputs(types, results, buffers):
            kept = [at for type, at in zip(types, results) if is_float(type)]
            return [outcome[at] for at in kept + buffers]

        high, low = float_outputs(case.results, *above), float_outputs(case.results, *below)
        pairs = float_outputs(case.jvp().results, *forward)
        replayed = float_outputs(case.results, reverse[0], reverse[1][::2])
        for a, b, value, tangent, again in zip(high, low, pairs[::2], pairs[1::2], replayed):
            assert np.all(np.isfinite(value) & np.isfinite(tangent)), "not finite"
            np.testing.assert_allclose(value, (a + b) / 2, 1e-8, 1e-8, err_msg="forward value")
            np.testing.assert_allclose(again, value, 1e-12, 1e-12, err_msg="reverse value")
            scale = 1 + np.max(np.abs(value), initial=0)
            np.testing.assert_allclose(tangent, (a - b) / (2 * STEP), 1e-6, 1e-7 * scale,
                                       err_msg="tangent")
        gradients = [outcome[at] for at in reverse[0][len(case.results):] + reverse[1][1::2]]
        tangents = [v for type, _, v, _ in sorted(floats, key=lambda entry: is_buffer(entry[0]))]
        shadows = [w for type, _, _, w in floats if is_buffer(type)]
        np.testing.assert_allclose(dot(gradients, tangents), dot(seeds + shadows, pairs[1::2]),
                                   1e-10, 1e-11, equal_nan=False, err_msg="gradient")

    return judge


def check(ir, *, second_order=False, batch=None, then=(), **options):
    """Checks each case of `ir`, or with `second_order` its reverse derivative.

    With `batch`, it checks two lanes, which are formed "before" or "after" differentiating.
    The steps in `then` follow. Returns the module with the derivatives.
    """
    cases = cases_of(ir)
    assert cases, "no cases"
    steps = []

    def differentiate(case, mode):
        steps.append({"differentiate": {"function": case.name, "mode": mode, **options}})

    if second_order:
        for case in cases:
            differentiate(case, "reverse")
        cases = [case.vjp() for case in cases]
    for case in cases:
        lanes = case.batched()
        if batch:
            steps.append(case.batch_step(lanes.name))
        for mode in "forward", "reverse":
            differentiate(lanes if batch == "before" else case, mode)
        if batch == "after":
            steps += [case.jvp().batch_step(lanes.jvp().name),
                      case.vjp().batch_step(lanes.vjp().name)]
    if batch:
        cases = [case.batched() for case in cases]
    main = Main()
    judges = [plan(main, case) for case in cases]

    derived = driver.transform(ir, [*steps, *then])
    assert "enzyme." not in re.sub(r"enzyme\.(enable_checkpointing|checkpoint_period)", "", derived)
    run = driver.execute(derived.rstrip().removesuffix("}") + main.text() + "}", flags=["-O", "0"])

    failures = []
    for case, judge in zip(cases, judges):
        try:
            judge(run.results)
        except AssertionError as error:
            failures.append(f"@{case.name}: {error}")
    assert not failures, "\n".join(failures)
    assert run.leaked_bytes == 0, f"{run.leaked_bytes} bytes leaked\n{run.stderr}"
    return derived


def check_with_batch(ir, **options):
    """Checks each case alone, as the derivative of a batch, and as a batch of derivatives."""
    for order in "before", "after":
        check(ir, batch=order, **options)
    return check(ir, **options)


def body_of(module, name):
    """The text of the function `name`."""
    return re.search(rf"^  func\.func (private )?@{name}\(.*?^  }}", module, re.M | re.S).group()


def read(name):
    return (INPUTS / name).read_text()
