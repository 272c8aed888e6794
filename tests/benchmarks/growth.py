"""Prints how compile time and memory grow when a program becomes ten times as large.

Arguments pick shapes and recipes by name. Times are CPU times of the whole process on one thread,
the least of three runs.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Optional

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import driver  # noqa: E402

T = "tensor<8x8xf32>"
RECIPES: dict[str, list[str]] = {"llvm": [], "cpu": [], "gradient": ["--set=function=main"]}
LIMIT_SECONDS = 30


def main_function(count: int, step: Callable[[int], str]) -> str:
    """A loss, in which `step(i)` makes %v<i + 1> from the values before it."""
    steps = "\n".join(map(step, range(count)))
    return f"""func.func @main(%v0: {T}, %w: {T}, %n: index) -> f32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {steps}
      %zero = arith.constant dense<0.0> : tensor<f32>
      %sum = linalg.reduce {{arith.addf}} ins(%v{count} : {T}) outs(%zero : tensor<f32>)
          dimensions = [0, 1]
      %loss = tensor.extract %sum[] : tensor<f32>
      return %loss : f32
    }}"""


def elementwise(count: int) -> str:
    return main_function(count, lambda i: f"%v{i + 1} = arith." + [
        f"mulf %v{i}, %w", f"addf %v{i}, %v{max(i - 3, 0)}", f"subf %v{i}, %w"][i % 3] + f" : {T}")


def constants(count: int) -> str:
    return main_function(count, lambda i: f"""
      %k{i} = arith.constant dense<{[[i + j / 8 for j in range(8)]] * 8}> : {T}
      %v{i + 1} = arith.mulf %v{i}, %k{i} : {T}""")


def layers(count: int) -> str:
    return main_function(count, lambda i: f"""
      %z{i} = arith.constant dense<0.0> : {T}
      %m{i} = linalg.matmul ins(%v{i}, %w : {T}, {T}) outs(%z{i} : {T}) -> {T}
      %v{i + 1} = math.tanh %m{i} : {T}""")


def updates(count: int) -> str:
    return main_function(count, lambda i: f"""
      %r{i} = tensor.extract_slice %v{i}[{i % 8}, 0] [1, 8] [1, 1] : {T} to tensor<8xf32>
      %s{i} = arith.mulf %r{i}, %r{i} : tensor<8xf32>
      %v{i + 1} = tensor.insert_slice %s{i} into %v{i}[{i * 3 % 8}, 0] [1, 8] [1, 1]
          : tensor<8xf32> into {T}""")


def elements(count: int) -> str:
    return main_function(count, lambda i: f"""
      %k{i} = arith.constant {i % 8} : index
      %e{i} = tensor.extract %v{i}[%k{i}, %n] : {T}
      %s{i} = math.sin %e{i} : f32
      %v{i + 1} = tensor.insert %s{i} into %v{i}[%n, %k{i}] : {T}""")


def branches(count: int) -> str:
    return main_function(count, lambda i: f"""
      %k{i} = arith.constant {i} : index
      %b{i} = arith.cmpi ult, %k{i}, %n : index
      %v{i + 1} = scf.if %b{i} -> {T} {{
        %a = arith.mulf %v{i}, %w : {T}
        scf.yield %a : {T}
      }} else {{ scf.yield %v{i} : {T} }}""")


def loops(count: int) -> str:
    return main_function(count, lambda i: f"""
      %v{i + 1} = scf.for %i = %c0 to %n step %c1 iter_args(%x = %v{i}) -> {T} {{
        %a = arith.mulf %x, %w : {T}
        scf.yield %a : {T}
      }}""")


def nested_loops(count: int) -> str:
    nest = f"%r{count} = arith.mulf %x{count}, %w : {T}"
    for i in reversed(range(count)):
        nest = (f"{f'%r{i}' if i else '%v1'} = scf.for %i{i} = %c0 to %n step %c1 iter_args("
                f"%x{i + 1} = {f'%x{i}' if i else '%v0'}) -> {T} {{\n{nest}\n"
                f"scf.yield %r{i + 1} : {T} }}")
    return main_function(1, lambda i: nest)


def call_tree(count: int, visibility: str, calls: int) -> str:
    def call(callee: int, i: int) -> str:
        return f"%v{i + 1} = func.call @f{callee}(%v{i}, %w) : ({T}, {T}) -> {T}"

    text = main_function(1, lambda i: call(0, i))
    for index in range(count):
        made = calls if index + 1 < count else 0
        body = "\n".join(call(index + 1, i) for i in range(made))
        text += f"""
          func.func {visibility} @f{index}(%v0: {T}, %w: {T}) -> {T} {{
            {body}
            %r = arith.mulf %v{made}, %w : {T}
            return %r : {T}
          }}"""
    return text


# Each with its smaller size.
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "elementwise": (elementwise, 100),
    "long-block": (elementwise, 1000),
    "constants": (constants, 100),
    "layers": (layers, 30),
    "updates": (updates, 50),
    "elements": (elements, 100),
    "branches": (branches, 100),
    "loops": (loops, 40),
    "nested-loops": (nested_loops, 4),
    "double-calls": (lambda count: call_tree(count, "private", 2), 14),
    "public-calls": (lambda count: call_tree(count, "", 1), 20),
}


def measure(recipe: str, text: str) -> Optional[resource.struct_rusage]:
    """None if the run fails, or is stopped at the limit."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(text)
        file.flush()
        process = subprocess.Popen(["timeout", str(LIMIT_SECONDS), driver.PROGRAM, recipe,
                                    file.name, *RECIPES[recipe], "-j1", "-o", os.devnull])
        _, status, usage = os.wait4(process.pid, 0)
    return None if status else usage


def count_ms(usage: resource.struct_rusage) -> float:
    return 1000 * (usage.ru_utime + usage.ru_stime)


def measure_best(recipe: str, text: str) -> Optional[resource.struct_rusage]:
    runs = [run for _ in range(3) if (run := measure(recipe, text))]
    return min(runs, key=count_ms) if len(runs) == 3 else None


def main() -> None:
    print(f"{'shape':14}{'recipe':10}{'size':>6}{'ms':>8}{'ms at 10x':>11}{'time':>7}{'memory':>8}")
    for name in [name for name in SHAPES if name in sys.argv] or SHAPES:
        generate, size = SHAPES[name]
        for recipe in [name for name in RECIPES if name in sys.argv] or RECIPES:
            small, large = (measure_best(recipe, generate(count)) for count in (size, 10 * size))
            row = "  failed or stopped"
            if small and large:
                short, long = count_ms(small), count_ms(large)
                row = (f"{short:8.0f}{long:11.0f}{long / short:7.1f}"
                       f"{large.ru_maxrss / small.ru_maxrss:8.1f}")
            print(f"{name:14}{recipe:10}{size:6}{row}", flush=True)


if __name__ == "__main__":
    main()
