"""Primitives, restated in JAX with others that convert and differentiate well.

Each function in `REWRITES` takes the operands and the parameters of its primitive.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend import core


def _identity(*operands: Any, **_: Any) -> Any:
    return operands


def _logistic(x: Any, **_: Any) -> Any:
    """JAX's 1 / (1 + exp(-x)) overflows far left of zero, and has a NaN for a derivative there."""
    if jnp.iscomplexobj(x):
        return 1 / (1 + jnp.exp(-x))
    small = jnp.exp(jnp.where(x >= 0, -x, x))
    return jnp.where(x >= 0, 1, small) / (1 + small)


def _accumulate(combine: Callable[[Any, Any], Any], x: Any, *, axis: int, reverse: bool) -> Any:
    """JAX's own lowering takes a window of the whole axis for each element."""
    rows = jnp.moveaxis(x, axis, 0)
    if len(rows) < 2:
        return x
    first, rest = (rows[-1], rows[:-1]) if reverse else (rows[0], rows[1:])
    _, totals = lax.scan(lambda total, row: (combine(total, row),) * 2, first, rest,
                         reverse=reverse)
    parts = [totals, first[None]] if reverse else [first[None], totals]
    return jnp.moveaxis(jnp.concatenate(parts), 0, axis)


def _scatter(combine: Callable[[Any, Any], Any], operand: Any, indices: Any, updates: Any, *,
             dimension_numbers: Any, mode: Any, **_: Any) -> Any:
    """A loop over the indices, each trip of which updates one window of the operand."""
    if 0 in (operand.size, updates.size):
        return operand
    numbers = dimension_numbers
    dropped = {*numbers.inserted_window_dims, *numbers.operand_batching_dims}
    window_dims = iter(numbers.update_window_dims)
    sizes = [1 if i in dropped else updates.shape[next(window_dims)] for i in range(operand.ndim)]
    windows = jnp.moveaxis(updates, numbers.update_window_dims,
                           range(indices.ndim - 1, updates.ndim)).reshape(-1, *sizes)

    batch = indices.shape[:-1]
    given = {axis: indices[..., i] for i, axis in enumerate(numbers.scatter_dims_to_operand_dims)}
    for axis, counted in zip(numbers.operand_batching_dims, numbers.scatter_indices_batching_dims):
        given[axis] = lax.broadcasted_iota(np.int32, batch, counted)
    starts, fits = {}, jnp.ones(batch, bool)
    for axis, start in given.items():
        last = min(operand.shape[axis] - sizes[axis], jnp.iinfo(start.dtype).max)
        inside = jnp.clip(start, 0, last)
        starts[axis] = inside.astype(np.int32).ravel()
        if mode != lax.GatherScatterMode.CLIP:
            fits &= inside == start

    def update(whole: Any, trip: tuple[dict[int, Any], Any, Any]) -> tuple[Any, None]:
        start, applies, window = trip
        corner = [start.get(axis, np.int32(0)) for axis in range(whole.ndim)]
        old = lax.dynamic_slice(whole, corner, sizes, allow_negative_indices=False)
        new = lax.select(applies, combine(old, window), old)
        return lax.dynamic_update_slice(whole, new, corner, allow_negative_indices=False), None

    return lax.scan(update, operand, (starts, fits.ravel(), windows))[0]


def _scatter_set(*operands: Any, update_jaxpr: Any, **parameters: Any) -> Any:
    """`x.at[i].apply(f)` is the same primitive as `set`, with a function."""
    def combine(old: Any, new: Any) -> Any:
        if update_jaxpr is None:
            return new
        function = core.jaxpr_as_fun(core.ClosedJaxpr(update_jaxpr, parameters["update_consts"]))
        return jax.vmap(function)(old.ravel(), new.ravel())[0].reshape(old.shape)

    return _scatter(combine, *operands, **parameters)


REWRITES: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["copy", "device_put", "name", "optimization_barrier", "sharding_constraint"],
                    _identity),
    "logistic": _logistic,
    **{f"cum{name}": functools.partial(_accumulate, combine) for name, combine in [
        ("max", lax.max), ("min", lax.min), ("logsumexp", jnp.logaddexp)]},
    "scatter": _scatter_set,
    **{f"scatter-{name}": functools.partial(_scatter, combine) for name, combine in [
        ("add", jnp.add), ("sub", lax.sub), ("mul", jnp.multiply), ("max", lax.max),
        ("min", lax.min)]},
}


def _saturate(x: Any, dtype: Any) -> Any:
    """JAX clamps a float that no integer holds, and takes NaN to zero. For `arith` it is poison."""
    limits = jnp.iinfo(dtype)
    x = x.real.astype(jnp.promote_types(x.real.dtype, jnp.float32))
    is_low, is_high = x <= float(limits.min), x >= float(limits.max + 1)
    inside = jnp.where(is_low | is_high | jnp.isnan(x), 0, x).astype(dtype)
    return jnp.where(is_low, dtype.type(limits.min),
                     jnp.where(is_high, dtype.type(limits.max), inside))


def bind(primitive: Any, operands: Sequence[Any], parameters: Mapping[str, Any],
         results: Sequence[Any]) -> Any:
    """Applies `primitive`, around the cases that jaxlib's converter gets wrong or leaves."""
    name, dtype = primitive.name, results[0].dtype
    gives_integers = jnp.issubdtype(dtype, jnp.integer)
    if (name == "convert_element_type" and gives_integers
            and jnp.issubdtype(operands[0].dtype, jnp.inexact)):
        return _saturate(jnp.asarray(operands[0]), dtype)
    # It may crash on a slice of a scalar.
    if name in ("dynamic_slice", "dynamic_update_slice") and not results[0].shape:
        return operands[-1]
    # It would extend unsigned factors by their sign.
    if name in ("dot_general", "conv_general_dilated") and gives_integers:
        operands = [operand.astype(dtype) for operand in operands]
    if name.startswith("reduce_") and [operand.size for operand in operands] == [0]:
        with jax.ensure_compile_time_eval():
            return primitive.bind(np.empty(operands[0].shape, operands[0].dtype), **parameters)
    return primitive.bind(*operands, **parameters)
