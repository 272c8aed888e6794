# RUN: %python %s
"""Random programs: forward against finite differences, and reverse against forward.

`random-programs.py FIRST COUNT` tries other seeds.
"""

import random
import sys

import derivatives

F, T, M, INDEX = "f64", "tensor<3xf64>", "memref<3xf64>", "index"
SIGNATURE = f"({F}, {T}, {M}, {M}, {INDEX}) -> ({F}, {T})"
PRELUDE = """#i = affine_map<(i) -> (i)>
#flip = affine_map<(i) -> (2 - i)>
#none = affine_map<(i) -> ()>
"""


class Writer:
    """Writes one function. All values stay bounded, and only integers decide branches."""

    def __init__(self, seed, callees):
        self.random = random.Random(seed)
        self.callees = callees
        self.lines = []
        self.count = 0
        self.scope = []

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text, type=None):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        if type:
            self.scope.append((name, type))
        return name

    def declare(self, types):
        values = [(self.name(), type) for type in types]
        self.scope += values
        return values

    def pick(self, type):
        names = [name for name, other in self.scope if other == type]
        return self.random.choice(names[-2:] if self.random.random() < 0.6 else names)

    def picks(self, types):
        return ", ".join(self.pick(type) for type in types)

    def subscript(self):
        return self.emit(f"arith.remui {self.pick(INDEX)}, %c3 : index")

    def condition(self):
        return self.emit(f"arith.cmpi ult, {self.subscript()}, {self.subscript()} : index")

    def arithmetic(self, a, b, type=F):
        op = self.random.choice(["addf", "subf", "mulf", "mulf"])
        squash = self.random.choice(["sin", "cos", "tanh"])
        return f"math.{squash} {self.emit(f'arith.{op} {a}, {b} : {type}')} : {type}"

    def elementwise(self):
        type = self.random.choice([F, T])
        self.emit(self.arithmetic(self.pick(type), self.pick(type), type), type)

    def move(self):
        at, type = self.subscript(), self.random.choice([T, M])
        dialect, array = type[:6], self.pick(type)
        if self.random.random() < 0.5:
            self.emit(f"{dialect}.{'extract' if type == T else 'load'} {array}[{at}] : {type}", F)
        elif type == T:
            self.emit(f"tensor.insert {self.pick(F)} into {array}[{at}] : {T}", T)
        else:
            self.lines.append(f"memref.store {self.pick(F)}, {array}[{at}] : {M}")

    def generic(self):
        type = self.random.choice([T, M])
        reduces = type == T and self.random.random() < 0.4
        first = self.random.choice(["#i", "#flip"]) if type == T else "#i"
        out, out_type = self.pick(type), type
        if reduces:
            out_type = "tensor<f64>"
            out = self.emit(f"tensor.from_elements {self.pick(F)} : {out_type}")
        result, (a, b, old) = self.name(), (self.name() for _ in range(3))
        self.lines.append(
            f"{result + ' = ' if type == T else ''}linalg.generic {{indexing_maps = "
            f"[{first}, #i, {'#none' if reduces else '#i'}], iterator_types = "
            f"[\"{'reduction' if reduces else 'parallel'}\"]}} "
            f"ins({self.picks([type] * 2)} : {type}, {type}) outs({out} : {out_type}) {{\n"
            f"^bb0({a}: f64, {b}: f64, {old}: f64):")
        value = self.emit(self.arithmetic(a, b))
        for _ in range(self.random.randrange(3)):
            value = self.emit(self.arithmetic(value, self.random.choice([a, old, self.pick(F)])))
        if reduces:
            op = self.random.choice(["addf", "addf", "mulf", "maximumf"])
            value = self.emit(f"arith.{op} {old}, {value} : f64")
        self.lines.append(f"linalg.yield {value} : f64\n}}" + f" -> {out_type}" * (type == T))
        if reduces:
            self.emit(f"tensor.extract {result}[] : {out_type}", F)
        elif type == T:
            self.scope.append((result, T))

    def allocate(self):
        source = self.pick(M)
        self.lines.append(f"memref.copy {source}, {self.emit(f'memref.alloc() : {M}', M)}"
                          f" : {M} to {M}")

    def choose(self):
        type = self.random.choice([F, M])
        self.emit(f"arith.select {self.condition()}, {self.picks([type] * 2)} : {type}", type)

    def call(self):
        if self.callees:
            operands = self.picks([F, T, M, M]) + ", " + self.subscript()
            names = ", ".join(name for name, _ in self.declare([F, T]))
            callee = self.random.choice(self.callees)
            self.lines.append(f"{names} = func.call @{callee}({operands}) : {SIGNATURE}")

    def block(self, depth):
        simple = [self.elementwise, self.elementwise, self.move, self.move, self.generic,
                  self.generic, self.allocate, self.choose, self.call]
        for _ in range(self.random.randint(2, 3) + 2 * depth):
            if depth and self.random.random() < 0.3:
                self.region(depth - 1)
            else:
                self.random.choice(simple)()

    def region(self, depth):
        types = self.random.choices([F, F, T, T, M], k=self.random.randint(1, 3))
        listed, outer = ", ".join(types), list(self.scope)
        results = [(self.name(), type) for type in types]
        names = ", ".join(name for name, _ in results)
        kind = self.random.choice(["if", "for", "for", "while"])
        inits = [self.pick(type) for type in types]
        end = self.emit(f"arith.addi {self.subscript()}, {self.subscript()} : index")

        def body(extra=""):
            self.block(depth)
            # Upstream's bufferization is wrong unless a `while` yields tensors of its own.
            yielded = [self.emit(f"math.sin {self.pick(T)} : {T}") if extra and type == T
                       else self.pick(type) for type in types]
            self.lines.append(f"scf.yield {', '.join(yielded)}{extra} : {listed}"
                              + ", index" * bool(extra) + "\n}")
            self.scope = list(outer)

        if kind == "if":
            self.lines.append(f"{names} = scf.if {self.condition()} -> ({listed}) {{")
            body()
            self.lines.append("else {")
            body()
        else:
            *carried, (counter, _) = arguments = self.declare(types + [INDEX])
            bound = ", ".join(f"{name} = {init}" for (name, _), init in zip(carried, inits))
            if kind == "for":
                self.lines.append(f"{names} = scf.for {counter} = %c0 to {end} step %c1 "
                                  f"iter_args({bound}) -> ({listed}) {{")
                body()
            else:
                self.lines.append(f"{names}, {self.name()} = scf.while ({bound}, {counter} = %c0)"
                                  f" : ({listed}, index) -> ({listed}, index) {{")
                self.elementwise()
                more = self.emit(f"arith.cmpi ult, {counter}, {end} : index")
                self.lines.append(f"scf.condition({more}) {self.picks(types)}, {counter} : "
                                  f"{listed}, index\n}} do {{")
                self.scope = list(outer)
                arguments = self.declare(types + [INDEX])
                self.lines.append(f"^bb0({', '.join(': '.join(pair) for pair in arguments)}):")
                body(", " + self.emit(f"arith.addi {arguments[-1][0]}, %c1 : index"))
        self.scope += results

    def function(self, header, depth, attributes=""):
        arguments = ", ".join(": ".join(pair) for pair in self.declare([F, T, M, M, INDEX]))
        for number in range(4):
            self.lines.append(f"%c{number} = arith.constant {number} : index")
        self.scope[:0] = [("%c1", INDEX), ("%c2", INDEX), ("%half", F)]
        self.scope.append(("%c2", INDEX))
        self.lines.append("%half = arith.constant 0.5 : f64")
        self.block(depth)
        return (f"func.func {header}({arguments}) -> ({F}, {T}) {attributes}{{\n"
                + "\n".join(self.lines) + f"\nreturn {self.picks([F, T])} : {F}, {T}\n}}\n")


def program(seed):
    inlined, kept = f"inlined{seed}", f"kept{seed}"
    return (Writer(f"a{seed}", []).function(f"private @{kept}", 1, "attributes {no_inline} ")
            + Writer(f"b{seed}", []).function(f"private @{inlined}", 0)
            + Writer(seed, [inlined, kept]).function(f"@seed{seed}", 2))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:] or [0, 12])
    for seed in range(first, first + count):
        print("seed", seed, flush=True)
        derivatives.check(PRELUDE + program(seed), checkpoint=["none", "sqrt", "2"][seed % 3],
                          second_order=seed % 12 == 11)
