# RUN: %python %s
"""What loops keep for their adjoints, with checkpoints and without."""

import numpy as np

import derivatives
import driver

for name in ["buffers.mlir", "control.mlir"]:
    derivatives.check(derivatives.read(name), checkpoint="sqrt")

SIZE = 500
STATE = 8 * SIZE
T, M = f"tensor<{SIZE}xf64>", f"memref<{SIZE}xf64>"
CONSTANTS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index"


def on_tensors(body, attributes=""):
    return f"""func.func @f(%x: {T}, %steps: index) -> f64 {{
      {CONSTANTS}
      %end = scf.for %i = %c0 to %steps step %c1 iter_args(%u = %x) -> {T} {{
        {body}
        scf.yield %next : {T}
      }} {attributes}
      %r = tensor.extract %end[%c1] : {T}
      return %r : f64
    }}"""


WAVE = f"""%s = math.sin %u : {T}
    %c = math.cos %u : {T}
    %next = arith.mulf %s, %c : {T}"""
WHILE = f"""func.func @f(%x: {T}, %steps: index) -> f64 {{
  {CONSTANTS}
  %end, %trips = scf.while (%u = %x, %i = %c0) : ({T}, index) -> ({T}, index) {{
    %more = arith.cmpi ult, %i, %steps : index
    scf.condition(%more) %u, %i : {T}, index
  }} do {{
  ^bb0(%u: {T}, %i: index):
    {WAVE}
    %j = arith.addi %i, %c1 : index
    scf.yield %next, %j : {T}, index
  }}
  %r = tensor.extract %end[%c1] : {T}
  return %r : f64
}}"""
ON_BUFFERS = f"""func.func @f(%x: {T}, %steps: index) -> f64 {{
  {CONSTANTS}
  %u = memref.alloc() : {M}
  bufferization.materialize_in_destination %x in writable %u : ({T}, {M}) -> ()
  scf.for %i = %c0 to %steps step %c1 {{
    linalg.tanh ins(%u : {M}) outs(%u : {M})
  }}
  %r = memref.load %u[%c1] : {M}
  memref.dealloc %u : {M}
  return %r : f64
}}"""
SWAPPING = f"""func.func @f(%x: {T}, %steps: index) -> f64 {{
  {CONSTANTS}
  %a = memref.alloc() : {M}
  %b = memref.alloc() : {M}
  bufferization.materialize_in_destination %x in writable %a : ({T}, {M}) -> ()
  %end:2 = scf.for %i = %c0 to %steps step %c1 iter_args(%u = %a, %v = %b) -> ({M}, {M}) {{
    linalg.tanh ins(%u : {M}) outs(%v : {M})
    scf.yield %v, %u : {M}, {M}
  }}
  %r = memref.load %end#0[%c1] : {M}
  return %r : f64
}}"""


def states_kept(ir, steps, **options):
    """The peak of the heap in units of the loop's state, and the gradient."""
    run = driver.execute(ir, [{"differentiate": {"function": "f", **options}}, {"include": "llvm"}],
                         "grad_f", [np.full(SIZE, 0.5), steps], flags=["-O", "0"])
    assert run.leaked_bytes == 0
    return run.peak_bytes / STATE, run.results[1]


# The adjoint uses three tensors of each trip, but one is enough to recompute them.
for ir in [on_tensors(WAVE), WHILE, ON_BUFFERS]:
    taped, gradient = states_kept(ir, 400)
    assert 400 <= taped < 420, taped
    assert gradient[1] != 0
    for steps, option, most in [(400, "sqrt", 55), (1600, "sqrt", 95), (400, "8", 73)]:
        kept, again = states_kept(ir, steps, checkpoint=option)
        assert kept < most, (steps, option, kept)
        if steps == 400:
            np.testing.assert_allclose(again, gradient, 1e-12)

_, gradient = states_kept(ON_BUFFERS, 401)
kept, again = states_kept(SWAPPING, 401, checkpoint="sqrt")
assert kept < 80, kept
np.testing.assert_allclose(again, gradient, 1e-12)

kept, _ = states_kept(on_tensors(WAVE, "{enzyme.enable_checkpointing = true}"), 400)
assert kept < 55, kept
kept, _ = states_kept(
    on_tensors(WAVE, "{enzyme.enable_checkpointing = true, enzyme.checkpoint_period = 4}"), 400)
assert 100 < kept < 120, kept

# A linear loop needs no tape.
kept, gradient = states_kept(on_tensors(f"%next = arith.addf %u, %x : {T}"), 400)
assert kept < 8, kept
assert gradient[1] == 401
