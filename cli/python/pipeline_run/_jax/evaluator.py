"""Traces a jaxpr again, with only such primitives as jaxlib's converter takes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend import core, source_info_util

from .._program import Error
from . import derivatives, templates
from .module import Module, call, to_tensor
from .rewrites import REWRITES, bind
from .templates import Function

# Each is replaced by the jaxpr that it holds.
_CALLS = {"jit", "pjit", "closed_call", "core_call", "remat2"}
# jaxlib would expand these to polynomials, whose derivatives are less exact than their values.
_MATH = {"acos", "acosh", "asin", "asinh", "atan", "atanh", "cosh", "erf", "erfc", "sinh"}
# The same holds for these, which `math` lacks. They take JAX's derivative along.
_SPECIAL = {"bessel_i0e", "bessel_i1e", "digamma", "erf_inv", "lgamma", "polygamma", "zeta"}
_CUSTOM = {"custom_jvp_call", "custom_vjp_call"}
# The jaxpr that these hold becomes the body of a linalg op.
_REDUCTIONS = {"reduce", "reduce_window"}


def _close(jaxpr: Any) -> Any:
    return jaxpr if isinstance(jaxpr, core.ClosedJaxpr) else core.ClosedJaxpr(jaxpr, [])


def _find_needed(jaxpr: Any) -> list[Any]:
    live = {atom for atom in jaxpr.outvars if isinstance(atom, core.Var)}
    needed = []
    for equation in reversed(jaxpr.eqns):
        if equation.effects or not live.isdisjoint(equation.outvars):
            needed.append(equation)
            live.update(atom for atom in equation.invars if isinstance(atom, core.Var))
    return needed[::-1]


class Evaluator:
    def __init__(self, module: Module) -> None:
        self._module = module
        # The equation at hand, after those that hold it.
        self._equations: list[Any] = []
        # Off inside a rule, which may well call the function that it belongs to.
        self._carries_rules = True

    def define(self, jaxpr: Any, stem: str) -> Function:
        """Makes a function of the closed `jaxpr`."""
        return self._module.trace(stem, lambda *arguments: self._run(jaxpr, arguments),
                                  jaxpr.in_avals, jaxpr.out_avals)

    def _run(self, closed: Any, arguments: Sequence[Any]) -> list[Any]:
        jaxpr = closed.jaxpr
        values = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*closed.consts, *arguments]))

        def read(atom: Any) -> Any:
            if isinstance(atom, core.Literal):
                return jnp.asarray(atom.val, atom.aval.dtype)
            return values[atom]

        for equation in _find_needed(jaxpr):
            self._equations.append(equation)
            results = self._apply(equation, list(map(read, equation.invars)))
            self._equations.pop()
            values.update(zip(equation.outvars, results))
        return list(map(read, jaxpr.outvars))

    def _locate(self) -> str:
        """The innermost line of the user's. What JAX's own library traces has none."""
        places = (source_info_util.summarize(equation.source_info)
                  for equation in reversed(self._equations))
        return next(filter(None, places), "an unknown place")

    def _refuse(self, reason: str) -> Error:
        return Error(f"from_jax cannot convert '{self._equations[-1].primitive}' at "
                     f"{self._locate()}: {reason}")

    def _inline(self, function: Callable[..., Any], operands: Sequence[Any]) -> list[Any]:
        return self._run(jax.make_jaxpr(function)(*operands), operands)

    def _apply(self, equation: Any, operands: list[Any]) -> Sequence[Any]:
        name, parameters = equation.primitive.name, equation.params
        results = [result.aval for result in equation.outvars]
        if name in _CALLS:
            return self._run(_close(parameters.get("jaxpr") or parameters["call_jaxpr"]), operands)
        if name == "scan":
            return self._scan(operands, results, **parameters)
        if name == "while":
            return self._while(operands, results, **parameters)
        if name == "cond":
            return self._cond(operands, results, **parameters)
        if name in _CUSTOM | _SPECIAL and self._carries_rules:
            return self._carry_rule(equation, operands)
        if name in _CUSTOM:
            return self._run(parameters["call_jaxpr"], operands)
        if name == "stop_gradient":
            return [self._stop(operands[0])]
        if name in REWRITES:
            return self._inline(functools.partial(REWRITES[name], **parameters), operands)
        if name in _MATH and jnp.issubdtype(results[0].dtype, jnp.floating):
            function = self._module.write(templates.elementwise, f"math.{name}",
                                          to_tensor(results[0]))
            return call(function, operands, results)

        if equation.effects:
            raise self._refuse("it has side effects")
        if name == "pure_callback":
            raise self._refuse("it calls back into Python")
        if name not in _REDUCTIONS and any(True for _ in core.jaxprs_in_params(parameters)):
            raise self._refuse("there is no conversion for it")
        if name not in self._module.places:
            self._module.places[name] = self._locate()
        values = bind(equation.primitive, operands, parameters, results)
        return list(values) if equation.primitive.multiple_results else [values]

    def _stop(self, value: Any, first_order_rule: str | None = None) -> Any:
        aval = jax.typeof(value)
        if not jnp.issubdtype(aval.dtype, jnp.inexact):
            return value
        function = self._module.write(templates.ignore_derivatives, to_tensor(aval),
                                      first_order_rule)
        return call(function, [value], [aval])[0]

    def _carry_rule(self, equation: Any, operands: list[Any]) -> Sequence[Any]:
        name = equation.primitive.name
        if name in _CUSTOM:
            name = equation.params["call_jaxpr"].jaxpr.debug_info.func_name
        try:
            rule = derivatives.find_rule(equation)
        except Exception as error:  # The rule is the user's code, and JAX's errors vary.
            hint = ("; a backward rule must be linear in its cotangent"
                    if equation.primitive.name == "custom_vjp_call" else "")
            raise Error(f"from_jax cannot carry over the derivative of '{name}' "
                        f"({equation.primitive} at {self._locate()}){hint}: "
                        f"{type(error).__name__}: {error}") from error

        self._carries_rules = False
        point = list(operands)
        for i in rule.operands:
            point[i] = self._stop(operands[i], None if rule.is_piecewise_constant else name)
        values = list(self._apply(equation, point))
        displacements = [derivatives.displace(operands[i], point[i]) for i in rule.operands]
        for i, tangent in zip(rule.results, self._run(rule.tangents, point + displacements)):
            values[i] = derivatives.attach(values[i], tangent, self._stop(tangent))
        self._carries_rules = True
        return values

    def _scan(self, operands: list[Any], results: list[Any], *, jaxpr: Any, num_consts: int,
              num_carry: int, length: int, reverse: bool, **_: Any) -> Sequence[Any]:
        if length == 0:
            return [*operands[num_consts:num_consts + num_carry],
                    *(jnp.zeros(aval.shape, aval.dtype) for aval in results[num_carry:])]
        loop = self._module.write(templates.scan, self.define(jaxpr, "step"), num_consts,
                                  num_carry, length, reverse)
        return call(loop, operands, results)

    def _while(self, operands: list[Any], results: list[Any], *, cond_jaxpr: Any,
               body_jaxpr: Any, cond_nconsts: int, body_nconsts: int) -> Sequence[Any]:
        if not cond_jaxpr.out_avals[0].shape:
            loop = self._module.write(templates.while_loop, self.define(cond_jaxpr, "test"),
                                      self.define(body_jaxpr, "step"))
            return call(loop, operands, results)

        # Under `jax.vmap` each lane has a condition. The lanes that are done keep their state.
        def run_lanes(*values: Any) -> Any:
            first = cond_nconsts + body_nconsts
            test = functools.partial(core.jaxpr_as_fun(cond_jaxpr), *values[:cond_nconsts])
            body = functools.partial(core.jaxpr_as_fun(body_jaxpr), *values[cond_nconsts:first])

            def step(state: list[Any]) -> list[Any]:
                [lanes] = test(*state)
                return [jnp.where(jnp.expand_dims(lanes, range(lanes.ndim, old.ndim)), new, old)
                        for old, new in zip(state, body(*state))]

            return jax.lax.while_loop(lambda state: test(*state)[0].any(), step,
                                      list(values[first:]))

        return self._inline(run_lanes, operands)

    def _cond(self, operands: list[Any], results: list[Any], *, branches: Sequence[Any],
              branches_platforms: Any = None, **_: Any) -> Sequence[Any]:
        if branches_platforms:
            # `lax.platform_dependent`: the default branch, or else the one for CPUs.
            usable = [(platforms is not None, i) for i, platforms in enumerate(branches_platforms)
                      if platforms is None or "cpu" in platforms]
            if not usable:
                raise Error("from_jax cannot convert 'platform_dependent' with no branch for CPUs")
            return self._run(branches[min(usable)[1]], operands[1:])
        functions = [self.define(branch, "branch") for branch in branches]
        return call(self._module.write(templates.switch, functions), operands, results)
