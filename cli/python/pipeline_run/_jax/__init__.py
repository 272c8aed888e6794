"""Turns a JAX function into MLIR of upstream's dialects.

jaxlib's converter takes most of StableHLO to linalg. It leaves control flow, and by then
`stop_gradient` and custom derivatives are gone. So the work starts a level above, on the jaxpr:

1. `evaluator` walks the jaxpr and traces it again. What the converter can't take, it restates
   with `rewrites` and `derivatives`, or turns into a call.
2. `templates` writes the functions behind those calls, such as an `scf.for` for a scan.
3. `module` takes each traced piece through jaxlib's converter, and gathers the text.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax

from .evaluator import Evaluator
from .module import Module


def convert(function: Callable[..., Any], example_args: Sequence[Any], name: str) -> str:
    traced = jax.make_jaxpr(function)(*example_args)
    module = Module(name)
    return module.finish(Evaluator(module).define(traced, "body"))
