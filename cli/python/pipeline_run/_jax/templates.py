"""The MLIR text of the functions that jaxlib's converter has no way to make.

Each takes the name of the new function, and returns that function.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    # Signless, as `arith` needs it.
    element: str
    is_unsigned: bool = False

    def __str__(self) -> str:
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"

    def stack(self, length: int) -> Tensor:
        return self._replace(shape=(length, *self.shape))

    def with_sign(self) -> Tensor:
        return self._replace(element="u" * self.is_unsigned + self.element)


class Function(NamedTuple):
    name: str
    inputs: list[Tensor]
    results: list[Tensor]
    text: str


def _join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def _names(stem: str, count: int) -> list[str]:
    return [f"%{stem}{i}" for i in range(count)]


def _assign(names: Sequence[str]) -> str:
    return f"{_join(names)} = " if names else ""


def _operands(names: Sequence[str], types: Sequence[Tensor]) -> str:
    return f" {_join(names)} : {_join(types)}" if names else ""


def _bind(names: Sequence[str], values: Sequence[str]) -> str:
    return _join(f"{name} = {value}" for name, value in zip(names, values))


def _call(results: Sequence[str], callee: Function, arguments: Sequence[str]) -> str:
    return (f"{_assign(results)}func.call @{callee.name}({_join(arguments)}) : "
            f"({_join(callee.inputs)}) -> ({_join(callee.results)})")


def _indent(*lines: str) -> list[str]:
    return [f"  {line}" for line in lines]


def _define(name: str, inputs: list[Tensor], results: list[Tensor], body: Sequence[str],
            visibility: str = "private ") -> Function:
    """`body` takes %arg0 and on, and defines %result0 and on."""
    parameters = _join(f"%arg{i}: {type}" for i, type in enumerate(inputs))
    lines = [f"func.func {visibility}@{name}({parameters}) -> ({_join(results)}) {{",
             *_indent(*body, f"return{_operands(_names('result', len(results)), results)}"), "}"]
    return Function(name, inputs, results, "\n".join(lines))


def entry(name: str, body: Function) -> Function:
    """The public function. Its unsigned integers keep their type, for the sake of callers."""
    def cast(result: str, value: str, type: Tensor, other: Tensor) -> str:
        lines.append(f"{result} = tensor.bitcast {value} : {type} to {other}")
        return result

    lines: list[str] = []
    arguments = [cast(f"%in{i}", f"%arg{i}", type.with_sign(), type) if type.is_unsigned
                 else f"%arg{i}" for i, type in enumerate(body.inputs)]
    results = [f"%out{i}" if type.is_unsigned else f"%result{i}"
               for i, type in enumerate(body.results)]
    lines.append(_call(results, body, arguments))
    for i, type in enumerate(body.results):
        if type.is_unsigned:
            cast(f"%result{i}", results[i], type, type.with_sign())
    return _define(name, [type.with_sign() for type in body.inputs],
                   [type.with_sign() for type in body.results], lines, visibility="")


def elementwise(name: str, op: str, type: Tensor) -> Function:
    return _define(name, [type], [type], [f"%result0 = {op} %arg0 : {type}"])


def ignore_derivatives(name: str, type: Tensor, first_order_rule: str | None) -> Function:
    mark = f' {{pipeline_run.first_order_rule = "{first_order_rule}"}}' if first_order_rule else ""
    return _define(name, [type], [type],
                   [f"%result0 = enzyme.ignore_derivatives %arg0{mark} : {type} -> {type}"])


def scan(name: str, body: Function, constant_count: int, carry_count: int, length: int,
         reverse: bool) -> Function:
    """`body` takes constants, the carry and rows, and returns the carry and rows."""
    fixed = constant_count + carry_count
    rows_in, rows_out = body.inputs[fixed:], body.results[carry_count:]
    inputs = body.inputs[:fixed] + [row.stack(length) for row in rows_in]
    results = body.results[:carry_count] + [row.stack(length) for row in rows_out]

    def locate(row: Tensor) -> str:
        rank = len(row.shape)
        return (f"[{_join(['%index' if reverse else '%trip', *[0] * rank])}] "
                f"[{_join([1, *row.shape])}] [{_join([1] * (rank + 1))}]")

    arguments, state = _names("arg", len(inputs)), _names("state", len(results))
    read, made = _names("row", len(rows_in)), _names("next", len(results))
    empty, stacked = _names("empty", len(rows_out)), _names("stacked", len(rows_out))
    return _define(name, inputs, results, [
        "%zero = arith.constant 0 : index",
        "%one = arith.constant 1 : index",
        f"%length = arith.constant {length} : index",
        *[f"%last = arith.constant {length - 1} : index"] * reverse,
        *(f"{value} = tensor.empty() : {row.stack(length)}" for value, row in zip(empty, rows_out)),
        f"{_assign(_names('result', len(results)))}scf.for %trip = %zero to %length step %one "
        f"iter_args({_bind(state, arguments[constant_count:fixed] + empty)}) "
        f"-> ({_join(results)}) {{",
        *_indent(
            *["%index = arith.subi %last, %trip : index"] * reverse,
            *(f"{value} = tensor.extract_slice {source}{locate(row)} : {row.stack(length)} to {row}"
              for value, source, row in zip(read, arguments[fixed:], rows_in)),
            _call(made, body, arguments[:constant_count] + state[:carry_count] + read),
            *(f"{value} = tensor.insert_slice {source} into {into}{locate(row)} : "
              f"{row} into {row.stack(length)}" for value, source, into, row in zip(
                  stacked, made[carry_count:], state[carry_count:], rows_out)),
            f"scf.yield{_operands(made[:carry_count] + stacked, results)}"),
        "}"])


def while_loop(name: str, condition: Function, body: Function) -> Function:
    """Takes the constants of `condition`, those of `body`, and the state."""
    types = body.results
    first = len(condition.inputs) - len(types)
    inputs = condition.inputs[:first] + body.inputs
    arguments, start = _names("arg", len(inputs)), len(inputs) - len(types)
    state, made = _names("state", len(types)), _names("next", len(types))
    return _define(name, inputs, types, [
        f"{_assign(_names('result', len(types)))}scf.while ({_bind(state, arguments[start:])}) : "
        f"({_join(types)}) -> ({_join(types)}) {{",
        *_indent(_call(["%test"], condition, arguments[:first] + state),
                 "%continues = tensor.extract %test[] : tensor<i1>",
                 f"scf.condition(%continues){_operands(state, types)}"),
        "} do {",
        f"^bb0({_join(f'{value}: {type}' for value, type in zip(state, types))}):",
        *_indent(_call(made, body, arguments[first:start] + state),
                 f"scf.yield{_operands(made, types)}"),
        "}"])


def switch(name: str, branches: Sequence[Function]) -> Function:
    """Takes the number of a branch, and then the arguments of every branch."""
    inputs, types = [Tensor((), "i32"), *branches[0].inputs], branches[0].results
    results, made = _assign(_names("result", len(types))), _names("next", len(types))

    def run(branch: Function) -> list[str]:
        return _indent(_call(made, branch, _names("arg", len(inputs))[1:]),
                       f"scf.yield{_operands(made, types)}")

    lines = ["%number = tensor.extract %arg0[] : tensor<i32>"]
    if len(branches) == 2:
        lines += ["%zero = arith.constant 0 : i32",
                  "%is_first = arith.cmpi eq, %number, %zero : i32",
                  f"{results}scf.if %is_first -> ({_join(types)}) {{", *run(branches[0]),
                  "} else {", *run(branches[1]), "}"]
    else:
        lines += ["%index = arith.index_cast %number : i32 to index",
                  f"{results}scf.index_switch %index -> {_join(types)}"]
        for number, branch in enumerate(branches[:-1]):
            lines += [f"case {number} {{", *run(branch), "}"]
        lines += ["default {", *run(branches[-1]), "}"]
    return _define(name, inputs, types, lines)
