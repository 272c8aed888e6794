# RUN: %python %s
"""Seeded random programs give each lane what the original gives it.

Usage: random-programs.py [FIRST_SEED [COUNT]]
"""

import random
import sys
from typing import Optional

import lanes

SCALAR, INDEX, VECTOR, MATRIX = TYPES = ("f64", "index", "tensor<3xf64>", "tensor<3x3xf64>")

# For each result type, ops whose operands are named by type. An index is always 0, 1 or 2.
OPS = {
    SCALAR: ["arith.subf {s}, {s2} : f64", "math.sin {s} : f64",
             "tensor.extract {v}[{i}] : {V}", "tensor.extract {m}[{i}, {i2}] : {M}"],
    INDEX: ["affine.apply affine_map<(a, b) -> ((a + b + 1) mod 3)>({i}, {i2})",
            "arith.minui {i}, {i2} : index"],
    VECTOR: ["arith.addf {v}, {v2} : {V}", "math.cos {v} : {V}", "tensor.splat {s} : {V}",
             "tensor.insert {s} into {v}[{i}] : {V}", "tensor.from_elements {s}, {s2}, {s} : {V}",
             "tensor.extract_slice {m}[0, {i}] [3, 1] [1, 1] : {M} to {V}",
             "linalg.matvec ins({m}, {v} : {M}, {V}) outs({v2} : {V}) -> {V}",
             "linalg.reduce {{ arith.maximumf }} ins({m} : {M}) outs({v} : {V}) dimensions = [0]"],
    MATRIX: ["math.tanh {m} : {M}",
             "tensor.insert_slice {v} into {m}[{i}, 0] [1, 3] [1, 1] : {V} into {M}",
             "linalg.broadcast ins({v} : {V}) outs({m} : {M}) dimensions = [1]",
             "linalg.matmul ins({m}, {m2} : {M}, {M}) outs({m2} : {M}) -> {M}"],
}

Scope = dict[str, list[str]]


class Generator:
    """Writes a function that takes and returns one value of each type."""

    def __init__(self, seed: int, callee: Optional[str]) -> None:
        self.rng = random.Random(seed)
        self.callee = callee
        self.lines: list[str] = []
        self.count = 0

    def name(self, scope: Scope, type: str) -> str:
        self.count += 1
        scope.setdefault(type, []).append(f"%v{self.count}")
        return f"%v{self.count}"

    def pick(self, scope: Scope, type: str) -> str:
        return self.rng.choice(scope[type][-3:])

    def picks(self, scope: Scope, types: list[str]) -> str:
        return ", ".join(self.pick(scope, type) for type in types)

    def define(self, scope: Scope, types: list[str], op: str) -> str:
        names = ", ".join(self.name(scope, type) for type in types)
        self.lines.append(f"{names} = {op}")
        return names

    def block(self, scope: Scope, depth: int) -> None:
        for _ in range(self.rng.randint(2, 4) + 4 * (depth == 0)):
            if depth < 2 and self.rng.random() < 0.3:
                types = self.rng.choices(TYPES, k=self.rng.randint(1, 2))
                start = len(self.lines)
                self.rng.choice([self.branch, self.for_loop, self.while_loop])(scope, types, depth)
                names = ", ".join(self.name(scope, type) for type in types)
                self.lines[start] = self.lines[start].replace("RESULTS", names)
            elif self.callee and self.rng.random() < 0.1:
                signature = f"({', '.join(TYPES)})"
                self.define(scope, list(TYPES), f"func.call @{self.callee}("
                            f"{self.picks(scope, list(TYPES))}) : {signature} -> {signature}")
            else:
                type = self.rng.choice(TYPES)
                operands = {letter + suffix: self.pick(scope, kind)
                            for letter, kind in zip("sivm", TYPES) for suffix in ("", "2")}
                self.define(scope, [type],
                            self.rng.choice(OPS[type]).format(V=VECTOR, M=MATRIX, **operands))

    def region(self, scope: Scope, types: list[str], depth: int) -> None:
        self.block(scope, depth + 1)
        self.lines.append(f"scf.yield {self.picks(scope, types)} : {', '.join(types)} }}")

    def branch(self, scope: Scope, types: list[str], depth: int) -> None:
        type, compare = self.rng.choice([(SCALAR, "cmpf olt"), (INDEX, "cmpi ne")])
        condition = self.name(scope, "i1")
        self.lines.append(f"{condition} = arith.{compare}, {self.picks(scope, [type] * 2)} : {type}"
                          f"\nRESULTS = scf.if {condition} -> ({', '.join(types)}) {{")
        self.region(nest(scope), types, depth)
        self.lines.append("else {")
        self.region(nest(scope), types, depth)

    def carry(self, outer: Scope, inner: Scope, types: list[str]) -> str:
        return ", ".join(f"{self.name(inner, type)} = {self.pick(outer, type)}" for type in types)

    def for_loop(self, scope: Scope, types: list[str], depth: int) -> None:
        inner = nest(scope)
        lower = self.rng.choice(["%c0", self.pick(scope, INDEX)])
        upper = self.rng.choice(["%c3", self.pick(scope, INDEX)])
        self.lines.append(f"RESULTS = scf.for {self.name(inner, INDEX)} = {lower} to {upper} step "
                          f"%c1 iter_args({self.carry(scope, inner, types)}) -> "
                          f"({', '.join(types)}) {{")
        self.region(inner, types, depth)

    def while_loop(self, scope: Scope, types: list[str], depth: int) -> None:
        before, after = nest(scope), nest(scope)
        counter, more, following, last = (self.name({}, "") for _ in range(4))
        carried = ", ".join([*types, INDEX])
        self.lines.append(f"RESULTS, {last} = scf.while ({self.carry(scope, before, types)}, "
                          f"{counter} = %c0) : ({carried}) -> ({carried}) {{")
        self.block(before, 2)
        self.lines += [f"{more} = arith.cmpi ult, {counter}, {self.pick(before, INDEX)} : index",
                       f"scf.condition({more}) {self.picks(before, types)}, {counter} : {carried}"]
        arguments = ", ".join(f"{self.name(after, type)}: {type}" for type in [*types, INDEX])
        self.lines += [f"}} do {{ ^bb0({arguments}):",
                       f"{following} = arith.addi {after[INDEX][-1]}, %c1 : index"]
        self.block(after, depth + 1)
        # One-shot bufferization would let the next iteration write into an outer tensor.
        fresh = [self.define({}, [type], f"arith.negf {self.pick(after, type)} : {type}")
                 if type != INDEX else self.pick(after, type) for type in types]
        self.lines.append(f"scf.yield {', '.join(fresh)}, {following} : {carried} }}")

    def function(self, header: str, depth: int) -> str:
        scope: Scope = {}
        arguments = ", ".join(f"{self.name(scope, type)}: {type}" for type in TYPES)
        self.lines.append(f"\nfunc.func {header}({arguments}) -> ({', '.join(TYPES)}) {{")
        self.lines += [f"%c{n} = arith.constant {n} : index" for n in (0, 1, 3)]
        self.block(scope, depth)
        results = ", ".join(scope[type][-1] for type in TYPES)
        return "\n".join([*self.lines, f"return {results} : {', '.join(TYPES)} }}\n"])


def nest(scope: Scope) -> Scope:
    return {type: list(names) for type, names in scope.items()}


def check(first_seed: int = 0, count: int = 25) -> None:
    module = "".join(Generator(-seed, None).function(f"private @callee{seed}", depth=1) +
                     Generator(seed, f"callee{seed}").function(f"@seed{seed}", depth=0)
                     for seed in range(first_seed, first_seed + count))
    rng = random.Random(first_seed)
    cases = lanes.choose_cases(module)
    lanes.run_cases(module, rng.sample(cases, 3 * count))


check(*map(int, sys.argv[1:]))
