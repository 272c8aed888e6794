"""Gathers the functions of the result, and runs jaxlib's converter on the traced ones."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.extend import core
from jax.interpreters import mlir
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import func, stablehlo

from .._program import Error
from . import templates
from .templates import Function, Tensor

stablehlo.register_stablehlo_passes()

# A platform that JAX does not know gets its portable lowerings, and none that calls a library.
_PLATFORM = "pipeline_run"
_PIPELINE = """builtin.module(
    func.func(chlo-legalize-to-stablehlo),
    stablehlo-compatibility-expander{target=1.0.0},
    stablehlo-legalize-to-linalg,
    stablehlo-convert-to-signless)"""
_UPSTREAM_DIALECTS = {"arith", "complex", "func", "linalg", "math", "scf", "tensor"}
_ELEMENTS = {"bool": "i1", "bfloat16": "bf16", "float16": "f16", "float32": "f32",
             "float64": "f64", "complex64": "complex<f32>", "complex128": "complex<f64>"}


def is_key(value: Any) -> bool:
    return bool(jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key))


def to_tensor(aval: Any) -> Tensor:
    if not all(isinstance(size, int) for size in aval.shape):
        raise Error(f"from_jax cannot convert the symbolic shape {aval.shape}")
    if is_key(aval):
        return to_tensor(jax.eval_shape(jax.random.key_data, _describe(aval)))
    if integer := re.fullmatch(r"(u?)int(8|16|32|64)", aval.dtype.name):
        return Tensor(aval.shape, f"i{integer[2]}", is_unsigned=bool(integer[1]))
    if aval.dtype.name not in _ELEMENTS:
        raise Error(f"from_jax cannot convert the type {aval.dtype}")
    return Tensor(aval.shape, _ELEMENTS[aval.dtype.name])


def _describe(aval: Any) -> Any:
    return jax.ShapeDtypeStruct(aval.shape, aval.dtype)


# A random key crosses between functions as its bits.
def _describe_bits(aval: Any) -> Any:
    return jax.eval_shape(jax.random.key_data, _describe(aval)) if is_key(aval) else _describe(aval)


def _to_bits(values: Sequence[Any]) -> list[Any]:
    return [jax.random.key_data(value) if is_key(jax.typeof(value)) else value for value in values]


def _from_bits(values: Sequence[Any], avals: Sequence[Any]) -> list[Any]:
    return [jax.random.wrap_key_data(value, dtype=aval.dtype) if is_key(aval) else value
            for value, aval in zip(values, avals)]


def _lower_call(context: Any, *arguments: Any, name: str, results: Any) -> Any:
    """Calls a placeholder, which is never printed. A declaration would crash a pass of JAX's,
    so it has a body that calls itself."""
    types = [mlir.aval_to_ir_type(context.module_context, aval) for aval in context.avals_out]
    if name not in context.module_context.symbol_table:
        with ir.InsertionPoint(context.module_context.module.body):
            signature = [argument.type for argument in arguments], types
            placeholder = func.FuncOp(name, signature, visibility="private")
        context.module_context.symbol_table.insert(placeholder)
        with ir.InsertionPoint(placeholder.add_entry_block()):
            func.ReturnOp(func.CallOp(types, name, list(placeholder.arguments)).results)
    return func.CallOp(types, name, list(arguments)).results


_call = core.Primitive("pipeline_run_call")
_call.multiple_results = True
_call.def_abstract_eval(lambda *_, name, results: [
    jax.core.ShapedArray(shape, dtype) for shape, dtype in results])
mlir.register_lowering(_call, _lower_call)


def call(function: Function, arguments: Sequence[Any], results: Sequence[Any]) -> list[Any]:
    """Traces a call. `results` are the abstract values that it returns."""
    types = tuple((bits.shape, np.dtype(bits.dtype)) for bits in map(_describe_bits, results))
    return _from_bits(_call.bind(*_to_bits(arguments), name=function.name, results=types), results)


class Module:
    def __init__(self, name: str) -> None:
        self._name = name
        self._numbers = itertools.count()
        self._functions: dict[str, Function] = {}
        self._written: dict[Any, Function] = {}
        # For refusals: where the user's code first has each primitive.
        self.places: dict[str, str] = {}

    def _choose_name(self, stem: str) -> str:
        # With the entry's name in all others, the texts of several conversions can be joined.
        return f"{self._name}.{stem}.{next(self._numbers)}"

    def _add(self, function: Function) -> Function:
        return self._functions.setdefault(function.name, function)

    def write(self, template: Callable[..., Function], *arguments: Any) -> Function:
        key = template, repr(arguments)
        if key not in self._written:
            self._written[key] = self._add(
                template(self._choose_name(template.__name__), *arguments))
        return self._written[key]

    def trace(self, stem: str, function: Callable[..., Sequence[Any]], inputs: Sequence[Any],
              results: Sequence[Any]) -> Function:
        """Converts `function`, which maps the abstract values `inputs` to `results`."""
        name = self._choose_name(stem)
        types = list(map(to_tensor, inputs)), list(map(to_tensor, results))
        traced = jax.jit(lambda *bits: _to_bits(function(*_from_bits(bits, inputs))),
                         keep_unused=True).trace(*map(_describe_bits, inputs))
        try:
            module = traced.lower(lowering_platforms=(_PLATFORM,)).compiler_ir()
            with module.context:
                passmanager.PassManager.parse(_PIPELINE).run(module.operation)
        except (NotImplementedError, ValueError, ir.MLIRError) as error:
            raise self._refuse(str(error), f"\n{error}") from error
        return self._add(Function(name, *types, self._print(module, name)))

    def finish(self, body: Function) -> str:
        if any(type.is_unsigned for type in body.inputs + body.results):
            entry = templates.entry(self._name, body).text
        else:
            del self._functions[body.name]
            entry = body.text.replace(f"private @{body.name}(", f"@{self._name}(", 1)
        return "\n".join([entry, *(function.text for function in self._functions.values()), ""])

    def _print(self, module: Any, name: str) -> str:
        """The definitions in `module`, with its main function as `name`."""
        with module.context:
            functions = [op for op in module.body.operations
                         if isinstance(op, func.FuncOp) and op.name.value not in self._functions]
            for function in functions:
                old = function.name.value
                new = name if old == "main" else self._choose_name(re.sub(r"\W", "", old, re.A))
                ir.SymbolTable.replace_all_symbol_uses(old, new, module.operation)
                ir.SymbolTable.set_symbol_name(function, new)
                function.attributes["sym_visibility"] = ir.StringAttr.get("private")
                for attribute in "arg_attrs", "res_attrs":
                    if attribute in function.attributes:
                        del function.attributes[attribute]
                self._finish_conversion(function)
            return "\n".join(function.operation.get_asm(use_local_scope=True).rstrip()
                             for function in functions)

    def _finish_conversion(self, function: Any) -> None:
        """Drops the casts that were between signs, and refuses what is not converted."""
        ops = []

        def visit(op: Any) -> Any:
            ops.append(op)
            return ir.WalkResult.ADVANCE

        function.operation.walk(visit, ir.WalkOrder.PRE_ORDER)
        for op in ops:
            if (op.name == "builtin.unrealized_conversion_cast"
                    and op.operands[0].type == op.result.type):
                op.result.replace_all_uses_with(op.operands[0])
                op.erase()
            elif op.name.split(".")[0] not in _UPSTREAM_DIALECTS:
                raise self._refuse(str(op.location), f": jaxlib's converter leaves '{op.name}'")

    def _refuse(self, evidence: str, reason: str) -> Error:
        """Blames the first primitive that `evidence` names."""
        for word in re.findall(r"""(?<=["'/])[\w-]+(?=["':])""", evidence):
            # A lowering may go by way of a more general primitive, with a shorter name.
            for name in word, *(other for other in self.places if other.startswith(f"{word}_")):
                if name in self.places:
                    return Error(f"from_jax cannot convert '{name}' at {self.places[name]}{reason}")
        return Error(f"from_jax cannot convert this function{reason}")
