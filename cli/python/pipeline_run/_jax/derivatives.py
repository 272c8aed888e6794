"""Carries a custom derivative into IR that has no notion of one.

Let x0 be x with no derivative, and J the rule, a linear map of tangents. Then

    f(x0) + J(x0) (x - x0)

has the value of f, and the rule for its first derivative. Its second derivative is zero, which
is right only where J is piecewise constant, as for `relu`. Otherwise x0 is marked, and
`differentiate` refuses to take a derivative of the derivative.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.extend import core


class Rule(NamedTuple):
    # The positions of the operands and of the results that have tangents.
    operands: list[int]
    results: list[int]
    # From all operands, and then those tangents, to the tangents of the results.
    tangents: Any
    is_piecewise_constant: bool


def _find_inexact(avals: Sequence[Any], start: int = 0) -> list[int]:
    return [i for i, aval in enumerate(avals)
            if i >= start and jnp.issubdtype(aval.dtype, jnp.inexact)]


def _isolate(equation: Any) -> Callable[..., Any]:
    """`equation` as a function of all its operands."""
    inputs = [core.Var(operand.aval) for operand in equation.invars]
    outputs = [core.Var(result.aval) for result in equation.outvars]
    jaxpr = jax.make_jaxpr(lambda: ())().jaxpr.replace(
        invars=inputs, outvars=outputs, eqns=[equation.replace(invars=inputs, outvars=outputs)])
    function: Callable[..., Any] = core.jaxpr_as_fun(core.ClosedJaxpr(jaxpr, []))
    return function


def _depends_on(jaxpr: Any, sources: Sequence[Any]) -> bool:
    reached = set(sources)

    def any_reached(atoms: Sequence[Any]) -> bool:
        return any(atom in reached for atom in atoms if isinstance(atom, core.Var))

    for equation in jaxpr.eqns:
        if any_reached(equation.invars):
            reached.update(equation.outvars)
    return any_reached(jaxpr.outvars)


def find_rule(equation: Any) -> Rule:
    """Asks JAX for the derivative of `equation`. Raises whatever JAX does if it has none, or if
    a backward rule is not linear, and so is the transpose of no J."""
    avals = [operand.aval for operand in equation.invars]
    operands = _find_inexact(avals, equation.params.get("num_consts", 0))
    results = _find_inexact([result.aval for result in equation.outvars])
    whole = _isolate(equation)

    def replace(values: Sequence[Any], new: Sequence[Any]) -> list[Any]:
        by_position = dict(zip(operands, new))
        return [by_position.get(i, value) for i, value in enumerate(values)]

    def apply(values: Sequence[Any], tangents: Sequence[Any]) -> Any:
        def function(*varied: Any) -> list[Any]:
            outputs = whole(*replace(values, varied))
            return [outputs[i] for i in results]

        point = [values[i] for i in operands]
        if equation.primitive.name != "custom_vjp_call":
            return jax.jvp(function, point, list(tangents))[1]
        outputs, backward = jax.vjp(function, *point)
        return jax.linear_transpose(backward, outputs)(tuple(tangents))[0]

    def vary(values: Sequence[Any], tangents: Sequence[Any], directions: Sequence[Any]) -> Any:
        return jax.jvp(lambda *varied: apply(replace(values, varied), tangents),
                       [values[i] for i in operands], list(directions))[1]

    types = [jax.ShapeDtypeStruct(aval.shape, aval.dtype) for aval in avals]
    varied_types = [types[i] for i in operands]
    tangents = jax.make_jaxpr(apply)(types, varied_types)
    try:
        second = jax.make_jaxpr(vary)(types, varied_types, varied_types).jaxpr
        is_constant = not _depends_on(second, second.invars[len(types) + len(operands):])
    except (NotImplementedError, TypeError, ValueError):
        is_constant = False
    return Rule(operands, results, tangents, is_constant)


def displace(x: Any, x0: Any) -> Any:
    """Zero, with the derivative of `x`."""
    return jnp.where(jnp.isfinite(x0), x - x0, 0)


def attach(value: Any, tangent: Any, tangent0: Any) -> Any:
    """`value`, with the derivative of `tangent`. That is a zero, or a NaN where J is infinite.
    Subtracting +0 leaves even the sign of a zero alone."""
    return value - jnp.where(jnp.isnan(tangent0), 0, tangent0 - tangent)
