# RUN: %python %s
"""Each workload and its gradient batch with no fallback, with and without shared weights."""

import driver
import lanes

# The positions of the arguments that are the same for all examples.
WEIGHTS = {"attention": [1, 2], "conv": [1], "gmm": [1, 2, 3], "heat": [1],
           "mlp": [1, 2, 3, 4, 5, 6], "softmax_xent": [1]}


def write_gradient(function: lanes.Function) -> str:
    types = ", ".join(map(str, function.arguments))
    names = [f"%a{i}" for i in range(len(function.arguments))]
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(names, function.arguments))
    activities = ", ".join("#enzyme<activity enzyme_active>" for _ in names)
    return f"""
func.func @gradient({arguments}) -> ({types}) {{
  %seed = arith.constant 1.0 : f64
  %0:{len(names)} = enzyme.autodiff @{function.name}({", ".join(names)}, %seed)
      {{activity = [{activities}], ret_activity = [#enzyme<activity enzyme_activenoneed>]}}
      : ({types}, f64) -> ({types})
  return {", ".join(f"%0#{i}" for i in range(len(names)))} : {types}
}}"""


for name, weights in WEIGHTS.items():
    module = (driver.ROOT / "tests" / "workloads" / "small" / f"{name}.mlir").read_text()
    module += write_gradient(next(lanes.find_functions(module)))
    loss, gradient = lanes.find_functions(module)
    shared = tuple(position in weights for position in range(len(loss.arguments)))
    cases = [lanes.Case(loss, (False,) * len(shared), ("4",)), lanes.Case(loss, shared, ("4",)),
             lanes.Case(loss, shared, ("?",)), lanes.Case(gradient, shared, ("4",))]
    lanes.run_cases(module, cases, ["differentiate", {"include": "cpu"}])
    lanes.run_cases(module, cases, ["batch", "differentiate", {"include": "llvm"}])
