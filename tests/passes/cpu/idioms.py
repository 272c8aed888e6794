# RUN: %python %s
"""Scans, concatenations and look-ups, spelled as StableHLO's converter does, give numpy's values
and gradients."""

import numpy as np

import driver

rng = np.random.default_rng(0)


def tensor(shape, element="f64"):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"


def generic(maps, loops, reductions=0):
    indices = ", ".join(f"d{loop}" for loop in range(loops))
    kinds = ['"parallel"'] * (loops - reductions) + ['"reduction"'] * reductions
    spelled = ", ".join(f"affine_map<({indices}) -> ({', '.join(m)})>" for m in maps)
    return f"linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{', '.join(kinds)}]}}"


def with_loss(parameters, body, shape):
    """`main` returns the `%y` of `body`, and `loss` its dot product with a last argument."""
    y, axes = tensor(shape), list(range(len(shape)))
    declared = ", ".join(f"{name}: {type}" for name, type in parameters.items())
    return f"""
      func.func @main({declared}) -> {y} {{
        {body}
        return %y : {y}
      }}
      func.func @loss({declared}, %w: {y}) -> tensor<f64> {{
        %y = call @main({", ".join(parameters)}) : ({", ".join(parameters.values())}) -> {y}
        %terms = arith.mulf %y, %w : {y}
        %zero = arith.constant dense<0.0> : tensor<f64>
        %sum = linalg.reduce {{arith.addf}} ins(%terms : {y}) outs(%zero : tensor<f64>)
            dimensions = {axes}
        return %sum : tensor<f64>
      }}"""


def check(text, reference, args, rewrites):
    """The gradient is compared with a central difference of numpy's function."""
    expected = reference(*args)
    run = driver.execute(text, "cpu", args=args, flags=["-v"])
    assert ("cpu-fuse: rewrote" in run.stderr) == rewrites, run.stderr
    np.testing.assert_allclose(run.results[0], expected, rtol=1e-12, atol=1e-12)
    w, direction = rng.normal(size=expected.shape), rng.normal(size=args[0].shape)
    run = driver.execute(text, [{"differentiate": {"function": "loss"}}, {"include": "llvm"}],
                         "grad_loss", [*args, w], flags=["-v"])
    assert ("differentiate: rewrote" in run.stderr) == rewrites, run.stderr
    ahead, behind = (reference(args[0] + h * direction, *args[1:]) for h in (1e-6, -1e-6))
    np.testing.assert_allclose(np.sum(run.results[1] * direction),
                               np.sum((ahead - behind) * w) / 2e-6, rtol=1e-6)


def check_window(shape, axis, op, function, initial, reverse=False, rewrites=True):
    n, rank = shape[axis], len(shape)
    padding = [(n - 1) * (a == axis) for a in range(rank)]
    low, high = ([0] * rank, padding) if reverse else (padding, [0] * rank)
    x, padded = tensor(shape), tensor(np.add(shape, padding))
    loops = [f"d{a}" for a in range(rank)]
    sliding = [loop + f" + d{rank}" * (a == axis) for a, loop in enumerate(loops)]
    body = f"""
        %initial = arith.constant dense<{initial:.1f}> : tensor<f64>
        %number = tensor.extract %initial[] : tensor<f64>
        %p = tensor.pad %x low{low} high{high} {{
        ^bb0({", ".join(f"%i{a}: index" for a in range(rank))}):
          tensor.yield %number : f64
        }} : {x} to {padded}
        %window = tensor.empty() : {tensor([n])}
        %start = arith.constant dense<{initial:.1f}> : {x}
        %y = {generic([sliding, [f"d{rank}"], loops], rank + 1, 1)}
            ins(%p, %window : {padded}, {tensor([n])}) outs(%start : {x}) {{
        ^bb0(%in: f64, %unused: f64, %out: f64):
          %next = arith.{op} %out, %in : f64
          linalg.yield %next : f64
        }} -> {x}"""

    def reference(x):
        whole = np.pad(x, list(zip(low, high)), constant_values=initial)
        windows = np.lib.stride_tricks.sliding_window_view(whole, n, axis)
        return function.reduce(windows, axis=-1, initial=initial)

    check(with_loss({"%x": x}, body, shape), reference, [rng.uniform(0.5, 1.5, shape)], rewrites)


check_window([37], 0, "addf", np.add, 0)
check_window([3, 20, 2], 1, "mulf", np.multiply, 1, reverse=True)
check_window([2, 11, 19], 1, "maximumf", np.maximum, 1)
check_window([70, 21], 1, "mulf", np.multiply, 1)
check_window([3, 10, 4], 1, "addf", np.add, 0, reverse=True)
check_window([9, 8], 0, "subf", np.subtract, 0)
# In the first the padding counts, and in the second the order.
check_window([4, 9], 1, "addf", np.add, 1, rewrites=False)
check_window([4, 9], 1, "subf", np.subtract, 0, reverse=True, rewrites=False)

for shift, rewrites in (3, True), (2, False):
    a, b = tensor([5, 3]), tensor([5, 20 + 3 - shift])
    check(with_loss({"%a": a, "%b": b}, f"""
        %empty = tensor.empty() : {tensor([5, 23])}
        %y = {generic([["d0", "d1"]], 2)} outs(%empty : {tensor([5, 23])}) {{
        ^bb0(%out: f64):
          %i = linalg.index 0 : index
          %j = linalg.index 1 : index
          %axis = arith.constant 1 : index
          %width = tensor.dim %a, %axis : {a}
          %in_first = arith.cmpi ult, %j, %width : index
          %element = scf.if %in_first -> f64 {{
            %first = tensor.extract %a[%i, %j] : {a}
            scf.yield %first : f64
          }} else {{
            %shift = arith.constant {shift} : index
            %k = arith.subi %j, %shift : index
            %second = tensor.extract %b[%i, %k] : {b}
            scf.yield %second : f64
          }}
          linalg.yield %element : f64
        }} -> {tensor([5, 23])}""", [5, 23]),
          lambda a, b: np.hstack([a, b[:, -20:]]),
          [rng.normal(size=(5, 3)), rng.normal(size=(5, 23 - shift))], rewrites)

# Rows of a table are loaded as vectors, and so is a mask.
LOOKUP = with_loss(
    {"%table": tensor([9, 43]), "%rows": tensor([6], "i64"), "%mask": tensor([43], "i1")}, f"""
    %empty = tensor.empty() : {tensor([6, 43])}
    %y = {generic([["d0"], ["d1"], ["d0", "d1"]], 2)}
        ins(%rows, %mask : {tensor([6], "i64")}, {tensor([43], "i1")})
        outs(%empty : {tensor([6, 43])}) {{
    ^bb0(%row: i64, %keep: i1, %out: f64):
      %i = arith.index_cast %row : i64 to index
      %j = linalg.index 1 : index
      %element = tensor.extract %table[%i, %j] : {tensor([9, 43])}
      %zero = arith.constant 0.0 : f64
      %kept = arith.select %keep, %element, %zero : f64
      linalg.yield %kept : f64
    }} -> {tensor([6, 43])}""", [6, 43])
check(LOOKUP, lambda table, rows, mask: table[rows] * mask,
      [rng.normal(size=(9, 43)), rng.integers(0, 9, 6), rng.random(43) < 0.5], False)
assert "memref<9x43xf64>, vector<" in driver.transform(LOOKUP, "cpu",
                                                       flags=["--to", "code-generation"])


def check_gather(table, index_loops, subscripts, result, reference, open_axis=None):
    """`subscripts` names a loop for each axis of the table, or is None where `%at` gives it."""
    loops = [f"d{loop}" for loop in range(len(result))]
    at = rng.integers(0, table[subscripts.index(None)], [result[loop] for loop in index_loops])
    declared = tensor(["?" if axis == open_axis else n for axis, n in enumerate(table)])
    indices = "\n".join(f"%i{loop} = linalg.index {loop} : index" for loop in range(len(result)))
    place = ", ".join("%looked" if loop is None else f"%i{loop}" for loop in subscripts)
    text = with_loss({"%table": declared, "%at": tensor(at.shape, "i64")}, f"""
        %empty = tensor.empty() : {tensor(result)}
        %y = {generic([[loops[loop] for loop in index_loops], loops], len(result))}
            ins(%at : {tensor(at.shape, "i64")}) outs(%empty : {tensor(result)}) {{
        ^bb0(%number: i64, %out: f64):
          %looked = arith.index_cast %number : i64 to index
          {indices}
          %element = tensor.extract %table[{place}] : {declared}
          linalg.yield %element : f64
        }} -> {tensor(result)}""", result)
    check(text, reference, [rng.normal(size=table), at], False)
    adjoint = driver.transform(text, [{"differentiate": {"function": "loss"}}])
    return adjoint.count("scf.for")


# Places repeat. The adjoint loops only over what is not a slice of the table.
assert check_gather([3, 9], [0, 1], [None, 2], [4, 5, 9], lambda t, at: t[at]) == 2
assert check_gather([3, 9], [0], [None, 1], [7, 6], lambda t, at: t[at, :6], open_axis=1) == 1
assert check_gather([5, 3, 2], [1], [0, None, 2], [5, 7, 2], lambda t, at: t[:, at]) == 1
assert check_gather([6, 4], [0], [0, None], [6], lambda t, at: t[np.arange(6), at]) == 1
assert check_gather([4, 3, 5], [0], [None, 2, 1], [6, 5, 3],
                    lambda t, at: t[at].transpose(0, 2, 1)) == 2
assert check_gather([4, 4, 3], [1], [0, 0, None], [4, 5],
                    lambda t, at: np.einsum("iij->ij", t)[:, at]) == 2
