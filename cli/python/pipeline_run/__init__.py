"""Runs MLIR pass pipelines with the program pipeline-run, and calls what they compile.

    model = pipeline_run.compile("gradient", ir, params={"function": "loss"})
    value, dx, dw = model.grad_loss(x, w)

The program is $PIPELINE_RUN, or else the `pipeline-run` on PATH.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._library import Function, Library
from ._program import IR, Error, Recipe, RecipeWarning, Report, invoke

__all__ = ["Error", "Function", "Library", "Output", "RecipeWarning", "compile", "from_jax",
           "load", "run"]


class Output(str):
    """MLIR text, with the report of the run that made it."""

    report: Report


def run(recipe: Recipe, ir: IR, *, params: Mapping[str, Any] | None = None,
        flags: Sequence[str] = (), timeout: float | None = None) -> Output:
    """Runs `recipe` on `ir`, and returns the text of the result.

    `recipe` is a built-in recipe's name, a path, a recipe as a dict, or a list of steps.
    `ir` is MLIR text, bytecode, or a `pathlib.Path`. `params` sets the recipe's parameters,
    `flags` go to the program as they are, and `timeout` is in seconds.
    """
    data, report = invoke(recipe, ir, params, flags, timeout)
    try:
        output = Output(data.decode())
    except UnicodeDecodeError:
        raise Error("the output is not text; `compile` makes machine code") from None
    output.report = report
    return output


def compile(recipe: Recipe, ir: IR, *, params: Mapping[str, Any] | None = None,
            flags: Sequence[str] = (), timeout: float | None = None,
            shared_libs: Sequence[str | os.PathLike[str]] = ()) -> Library:
    """As `run`, for a recipe that ends in the LLVM dialect. Returns its public functions.

    `shared_libs` define the functions that the IR only declares.
    """
    code, report = invoke(recipe, ir, params, [*flags, "--emit=shared"], timeout)
    return Library(code, report, shared_libs)


def load(path: str | os.PathLike[str], *,
         shared_libs: Sequence[str | os.PathLike[str]] = ()) -> Library:
    """Opens a library that `--emit shared` or `Library.save` wrote. It needs no program."""
    return Library(Path(path).read_bytes(), None, shared_libs)


def from_jax(function: Callable[..., Any], *example_args: Any, name: str | None = None) -> str:
    """Traces a JAX function on arguments like these, and returns it as MLIR text.

    The IR's function is called `name`, or else as `function` is. It takes the leaves of the
    arguments in order, and returns the leaves of the result.
    """
    try:
        from ._jax import convert
    except ModuleNotFoundError as error:
        raise Error(f"from_jax needs the packages jax and jaxlib: {error}") from error
    own_name = getattr(function, "__name__", "")
    if name is None:
        name = own_name if re.fullmatch(r"[A-Za-z_]\w*", own_name, re.ASCII) else "main"
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError(f"name must be an identifier, not {name!r}")
    return convert(function, example_args, name)
