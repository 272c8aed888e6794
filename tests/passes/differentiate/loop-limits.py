# RUN: %python %s
"""Loops at their limits: counters that would overflow, no trips, and scoped stack memory."""

import numpy as np

import driver

FORWARD = {"differentiate": {"function": "f", "mode": "forward"}}


def gradient(**options):
    return [{"differentiate": {"function": "f", **options}}, {"include": "llvm"}]


def signed(number, bits):
    return (number + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


# Each trip multiplies by x and adds the counter, so both the trips and their order show.
for type, bits, unsigned, bounds in [
        ("i8", 8, False, (-128, 127, 100)), ("i8", 8, False, (5, -5, 1)),
        ("i8", 8, True, (100, 255, 70)), ("i8", 8, True, (1, 250, 200)),
        ("i16", 16, False, (0, 32000, 10000)), ("i64", 64, False, (-2**63, 2**63 - 1, 2**62))]:
    ir = f"""func.func @f(%x: f64, %lower: {type}, %upper: {type}, %step: {type}) -> f64 {{
      %y = scf.for {'unsigned' * unsigned} %i = %lower to %upper step %step
          iter_args(%p = %x) -> f64 : {type} {{
        %term = arith.{'u' if unsigned else 's'}itofp %i : {type} to f64
        %next = math.fma %p, %x, %term : f64
        scf.yield %next : f64
      }}
      return %y : f64
    }}"""
    polynomial = np.poly1d([1, 0])
    for counter in range(*bounds):
        polynomial = polynomial * np.poly1d([1, 0]) + float(counter)
    for checkpoint in "none", "2":
        run = driver.execute(ir, gradient(checkpoint=checkpoint), "grad_f",
                             [3, *(signed(bound, bits) for bound in bounds)], flags=["-O", "0"])
        np.testing.assert_allclose(run.results, [polynomial(3), polynomial.deriv()(3)], 1e-14,
                                   err_msg=f"{type} {bounds}")

# The tape of the inner loop has no rows, and is itself a row of the outer loop's tape.
run = driver.execute("""func.func @f(%a: tensor<2xf64>, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a) -> tensor<2xf64> {
    %y = scf.for %j = %c0 to %c0 step %c1 iter_args(%u = %x) -> tensor<2xf64> {
      %v = arith.mulf %u, %u : tensor<2xf64>
      scf.yield %v : tensor<2xf64>
    }
    scf.yield %y : tensor<2xf64>
  }
  %s = tensor.extract %r[%c0] : tensor<2xf64>
  return %s : f64
}""", "gradient", "grad_f", [np.array([2.0, 3]), 2], params={"function": "f"})
np.testing.assert_array_equal(run.results[1], [1, 0])

# n * x * x, through a scoped buffer. The buffers of all trips would take 160 MB of stack.
SCOPED = """func.func @f(%x: f64, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %r:2 = scf.while (%i = %c0, %sum = %zero) : (index, f64) -> (index, f64) {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i, %sum : index, f64
  } do {
  ^bb0(%i: index, %sum: f64):
    %next = memref.alloca_scope -> f64 {
      %scratch = memref.alloca(%n) : memref<?xf64>
      memref.store %x, %scratch[%i] : memref<?xf64>
      %back = memref.load %scratch[%i] : memref<?xf64>
      %more = math.fma %back, %x, %sum : f64
      memref.alloca_scope.return %more : f64
    }
    %j = arith.addi %i, %c1 : index
    scf.yield %j, %next : index, f64
  }
  return %r#1 : f64
}"""
for entry, arguments in ("jvp_f", [3, 1, 4500]), ("grad_f", [3, 4500]):
    run = driver.execute(SCOPED, [FORWARD, *gradient()], entry, arguments, flags=["-O", "0"])
    assert run.results == [4500 * 9, 4500 * 6] and run.leaked_bytes == 0, run
    assert run.peak_bytes < 500_000, run.peak_bytes
