"""Random programs over buffers, each with an interpreter that says what it computes.

Every statement is made twice: as MLIR text, and as a Python closure. Branches are decided by a
seeded stream that both follow. Frees are placed blindly, so a program is only run with the seeds
for which the interpreter finds no fault in it.
"""

import random
from dataclasses import dataclass, field, replace
from typing import Callable, Optional

BUFFER = "memref<?xi8>"
SIZE = 16
MANUAL = "{bufferization.manual_deallocation}"

PRELUDE = f"""
memref.global "private" @stream : memref<i64> = dense<0>
memref.global "private" @checksum : memref<i64> = dense<0>
memref.global "private" @shared : memref<{SIZE}xi8> = dense<7>

func.func private @draw(%bound: i64) -> index {{
  %factor = arith.constant 6364136223846793005 : i64
  %one = arith.constant 1 : i64
  %shift = arith.constant 40 : i64
  %stream = memref.get_global @stream : memref<i64>
  %old = memref.load %stream[] : memref<i64>
  %scaled = arith.muli %old, %factor : i64
  %new = arith.addi %scaled, %one : i64
  memref.store %new, %stream[] : memref<i64>
  %high = arith.shrui %new, %shift : i64
  %drawn = arith.remui %high, %bound : i64
  %index = arith.index_cast %drawn : i64 to index
  return %index : index
}}

func.func private @observe(%byte: i8) {{
  %factor = arith.constant 31 : i64
  %checksum = memref.get_global @checksum : memref<i64>
  %old = memref.load %checksum[] : memref<i64>
  %scaled = arith.muli %old, %factor : i64
  %wide = arith.extui %byte : i8 to i64
  %new = arith.addi %scaled, %wide : i64
  memref.store %new, %checksum[] : memref<i64>
  return
}}

func.func private @restart(%seed: i64) -> i64 {{
  %zero = arith.constant 0 : i64
  %seven = arith.constant 7 : i8
  %shared = memref.get_global @shared : memref<{SIZE}xi8>
  linalg.fill ins(%seven : i8) outs(%shared : memref<{SIZE}xi8>)
  %stream = memref.get_global @stream : memref<i64>
  memref.store %seed, %stream[] : memref<i64>
  %checksum = memref.get_global @checksum : memref<i64>
  %old = memref.load %checksum[] : memref<i64>
  memref.store %zero, %checksum[] : memref<i64>
  return %old : i64
}}
"""


class Fault(Exception):
    """The program itself is wrong, or too long, for this seed."""


@dataclass(eq=False)
class Memory:
    data: list[Optional[int]]
    kind: str  # managed, manual, stack or global
    freed: bool = False


@dataclass
class Reference:
    memory: Memory
    offset: int = 0
    is_view: bool = False

    def bytes(self) -> list[Optional[int]]:
        if self.memory.freed or self.offset >= len(self.memory.data):
            raise Fault
        return self.memory.data


class Machine:
    def __init__(self, seed: int) -> None:
        self.stream = seed
        self.checksum = 0
        self.fuel = 300
        self.shared = Memory([7] * SIZE, "global")
        self.allocated: list[Memory] = []

    def draw(self, bound: int) -> int:
        self.fuel -= 1
        if self.fuel < 0:
            raise Fault
        self.stream = (self.stream * 6364136223846793005 + 1) % 2**64
        return (self.stream >> 40) % bound

    def observe(self, reference: Reference) -> None:
        byte = reference.bytes()[reference.offset]
        if byte is None:
            raise Fault
        self.checksum = (self.checksum * 31 + byte) % 2**64

    def allocate(self, data: list[Optional[int]], kind: str) -> Reference:
        self.allocated.append(Memory(data, kind))
        return Reference(self.allocated[-1])

    def free(self, reference: Reference, kinds: tuple[str, ...]) -> None:
        if reference.is_view or reference.memory.freed or reference.memory.kind not in kinds:
            raise Fault
        reference.memory.freed = True

    def manual_bytes(self) -> int:
        return sum(len(m.data) for m in self.allocated if m.kind == "manual" and not m.freed)


Values = dict[str, Reference]
Action = Callable[[Machine, Values], None]
Body = Callable[[Machine, Values, list[Reference]], list[Reference]]


@dataclass
class Function:
    name: str
    arguments: int
    results: int
    public: bool
    body: Optional[Body] = None

    def call(self, machine: Machine, arguments: list[Reference]) -> list[Reference]:
        assert self.body
        first = len(machine.allocated)
        results = self.body(machine, {}, arguments)
        own = machine.allocated[first:]
        if self.public:
            fresh = [memory for memory in own if memory.kind == "managed"]
            for index, result in enumerate(results):
                if result.memory in fresh:
                    fresh.remove(result.memory)
                else:
                    results[index] = machine.allocate(result.bytes()[result.offset:], "managed")
        for memory in own:
            memory.freed |= memory.kind == "stack"
        return results


@dataclass
class Scope:
    buffers: list[str]
    depth: int
    # Frees and calls are left out where the pass is allowed to leak because of them.
    restricted: bool
    manual: list[str] = field(default_factory=list)

    def nested(self, *buffers: str) -> "Scope":
        return Scope(self.buffers + list(buffers), self.depth + 1, self.restricted,
                     list(self.manual))


def types(count: int) -> str:
    return ", ".join([BUFFER] * count)


def typed(names: list[str]) -> str:
    return f"{', '.join(names)} : {types(len(names))}" if names else ""


def parameters(names: list[str]) -> str:
    return ", ".join(f"{name}: {BUFFER}" for name in names)


def assign(names: list[str]) -> str:
    return f"{', '.join(names)} = " if names else ""


class Program:
    """A few helper functions and an entry `@NAME`, which takes and returns nothing."""

    def __init__(self, name: str, seed: int, without: frozenset[str] = frozenset()) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.counter = 0
        self.without = without
        self.functions: list[Function] = []
        for index in range(self.random.randint(0, 3)):
            self.define(Function(f"{name}_{index}", self.random.randint(0, 3),
                                 self.random.randint(0, 3), self.random.random() < 0.25))
        self.entry = Function(name, 0, 0, False)
        self.define(self.entry)
        self.text = "\n".join(self.lines)

    def run(self, seed: int) -> Optional[Machine]:
        machine = Machine(seed)
        try:
            self.entry.call(machine, [])
        except (Fault, RecursionError):
            return None
        return machine

    def name(self, sigil: str = "%") -> str:
        self.counter += 1
        return f"{sigil}v{self.counter}"

    def names(self, count: int) -> list[str]:
        return [self.name() for _ in range(count)]

    def value(self, text: str) -> str:
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def pick(self, scope: Scope, count: int) -> list[str]:
        return [self.random.choice(scope.buffers[-self.random.choice([2, 4, 99]):])
                for _ in range(count)]

    def draw(self, bound: int) -> str:
        limit = self.value(f"arith.constant {bound} : i64")
        return self.value(f"func.call @draw({limit}) : (i64) -> index")

    def flip(self, bound: int = 2) -> str:
        return self.value(f"arith.cmpi eq, {self.draw(bound)}, %c0 : index")

    def define(self, function: Function) -> None:
        arguments = self.names(function.arguments)
        self.lines += [
            f"func.func {'' if function.public else 'private '}@{function.name}"
            f"({parameters(arguments)}) -> ({types(function.results)}) {{",
            "%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]
        self.current = function
        scope = Scope(list(arguments), 0, function.public)
        first = self.allocate(scope)
        shape = self.graph if self.random.random() < 0.3 else self.block
        rest = shape(scope, arguments, function.results, "return")
        self.lines.append("}")

        def body(machine: Machine, values: Values, given: list[Reference]) -> list[Reference]:
            first(machine, values)
            return rest(machine, values, given)
        function.body = body
        self.functions.append(function)

    def statements(self, scope: Scope) -> Action:
        weights: dict[Callable[[Scope], Action], int] = {
            self.allocate: 6, self.read: 6, self.write: 2, self.select: 3, self.view: 1,
            self.shift: 1, self.clone: 1, self.foreign: 1, self.escape: 1}
        if not scope.restricted:
            weights |= {self.call: 5, self.recurse: 1, self.free: 1, self.resize: 1,
                        self.allocate_manually: 1, self.free_manually: 3}
        if scope.depth < 3:
            weights |= {self.branch: 4, self.switch: 1, self.count: 3, self.repeat: 2,
                        self.region: 1, self.parallel: 1}
        kinds = [kind for kind in weights if kind.__name__ not in self.without]
        length = self.random.randint(0, 7 - 2 * min(scope.depth, 2))
        actions = [kind(scope) for kind in
                   self.random.choices(kinds, [weights[kind] for kind in kinds], k=length)]

        def run(machine: Machine, values: Values) -> None:
            for action in actions:
                action(machine, values)
        return run

    def block(self, scope: Scope, arguments: list[str], results: int, terminator: str) -> Body:
        run = self.statements(scope)
        passed = self.pick(scope, results)
        self.lines.append(f"{terminator} {typed(passed)}")

        def body(machine: Machine, values: Values, given: list[Reference]) -> list[Reference]:
            values.update(zip(arguments, given))
            run(machine, values)
            return [values[name] for name in passed]
        return body

    def graph(self, scope: Scope, arguments: list[str], results: int, terminator: str) -> Body:
        """Blocks with any edges between them, irreducible loops included."""
        count = self.random.randint(2, 5)
        targets = [[index + 1] + self.random.choices(range(1, count), k=self.random.randint(0, 2))
                   for index in range(count - 1)] + [[]]
        if "back_edges" in self.without:
            targets = [[to for to in edges if to > index] for index, edges in enumerate(targets)]
        labels = [self.name("^") for _ in range(count)]
        inputs = [arguments] + [self.names(self.random.randint(0, 2)) for _ in range(count - 1)]
        scopes = [scope]
        blocks: list[tuple[Action, list[list[str]]]] = []
        for index, edges in enumerate(targets):
            if index:
                self.lines.append(f"{labels[index]}({parameters(inputs[index])}):")
                inner = scopes[immediate_dominator(targets, index)].nested(*inputs[index])
                scopes.append(replace(inner, depth=scope.depth + 1))
            run = self.statements(scopes[index])
            passed = [self.pick(scopes[index], len(inputs[to])) for to in edges]
            # MLIR cannot read back a result such as `%0#1` that a switch passes by default.
            spelled = passed[:2] + [
                [self.value(f"memref.cast {name} : {BUFFER} to {BUFFER}") for name in names]
                for names in passed[2:]]
            jumps = [labels[to] + (f"({typed(names)})" if names else "")
                     for to, names in zip(edges, spelled)]
            if not edges:
                passed = [self.pick(scopes[index], results)]
                self.lines.append(f"{terminator} {typed(passed[0])}")
            elif len(edges) == 1:
                self.lines.append(f"cf.br {jumps[0]}")
            elif len(edges) == 2:
                self.lines.append(f"cf.cond_br {self.flip()}, {jumps[0]}, {jumps[1]}")
            else:
                case = self.value(f"arith.index_cast {self.draw(3)} : index to i32")
                self.lines.append(
                    f"cf.switch {case} : i32, [default: {jumps[2]}, 0: {jumps[0]}, 1: {jumps[1]}]")
            blocks.append((run, passed))

        def body(machine: Machine, values: Values, given: list[Reference]) -> list[Reference]:
            index = 0
            while True:
                values.update(zip(inputs[index], given))
                run, passed = blocks[index]
                run(machine, values)
                taken = machine.draw(len(passed)) if len(passed) > 1 else 0
                given = [values[name] for name in passed[taken]]
                if not targets[index]:
                    return given
                index = targets[index][taken]
        return body

    def produce(self, scope: Scope, text: str,
                make: Callable[[Machine, Values], Reference]) -> Action:
        name = self.value(text)
        scope.buffers.append(name)
        return lambda machine, values: values.update({name: make(machine, values)})

    def allocate(self, scope: Scope, op: str = "memref.alloc()", kind: str = "managed") -> Action:
        byte = self.random.randint(0, 127)
        static = f"memref<{SIZE}xi8>"
        memory = self.value(f"{op} : {static}")
        constant = self.value(f"arith.constant {byte} : i8")
        self.lines.append(f"linalg.fill ins({constant} : i8) outs({memory} : {static})")
        return self.produce(scope, f"memref.cast {memory} : {static} to {BUFFER}",
                            lambda machine, _: machine.allocate([byte] * SIZE, kind))

    def allocate_manually(self, scope: Scope) -> Action:
        action = self.allocate(scope, f"memref.alloc() {MANUAL}", "manual")
        scope.manual.append(scope.buffers[-1])
        return action

    def foreign(self, scope: Scope) -> Action:
        if self.random.random() < 0.5:
            return self.allocate(scope, "memref.alloca()", "stack")
        shared = self.value(f"memref.get_global @shared : memref<{SIZE}xi8>")
        return self.produce(scope, f"memref.cast {shared} : memref<{SIZE}xi8> to {BUFFER}",
                            lambda machine, _: Reference(machine.shared))

    def read(self, scope: Scope) -> Action:
        [source] = self.pick(scope, 1)
        byte = self.value(f"memref.load {source}[%c0] : {BUFFER}")
        self.lines.append(f"func.call @observe({byte}) : (i8) -> ()")
        return lambda machine, values: machine.observe(values[source])

    def write(self, scope: Scope) -> Action:
        [target] = self.pick(scope, 1)
        byte = self.random.randint(0, 127)
        constant = self.value(f"arith.constant {byte} : i8")
        self.lines.append(f"memref.store {constant}, {target}[%c0] : {BUFFER}")

        def run(machine: Machine, values: Values) -> None:
            values[target].bytes()[values[target].offset] = byte
        return run

    def select(self, scope: Scope) -> Action:
        options = self.pick(scope, 2)
        action = self.produce(scope, f"arith.select {self.flip()}, {', '.join(options)} : {BUFFER}",
                              lambda machine, values: values[options[machine.draw(2)]])
        if set(options) & set(scope.manual):
            scope.manual.append(scope.buffers[-1])
        return action

    def view(self, scope: Scope) -> Action:
        [source] = self.pick(scope, 1)
        size = self.value(f"memref.dim {source}, %c0 : {BUFFER}")
        return self.produce(
            scope, f"memref.reinterpret_cast {source} to offset: [0], sizes: [{size}], "
                   f"strides: [1] : {BUFFER} to {BUFFER}",
            lambda _, values: replace(values[source], is_view=True))

    def shift(self, scope: Scope) -> Action:
        [source] = self.pick(scope, 1)
        size = self.value(f"memref.dim {source}, %c0 : {BUFFER}")
        rest = self.value(f"arith.subi {size}, %c1 : index")
        return self.produce(
            scope, f"memref.view {source}[%c1][{rest}] : {BUFFER} to {BUFFER}",
            lambda _, values: Reference(values[source].memory, values[source].offset + 1, True))

    def clone(self, scope: Scope) -> Action:
        [source] = self.pick(scope, 1)
        return self.produce(
            scope, f"bufferization.clone {source} : {BUFFER} to {BUFFER}",
            lambda machine, values: machine.allocate(
                values[source].bytes()[values[source].offset:], "managed"))

    def escape(self, scope: Scope) -> Action:
        """Takes a buffer through memory, where the pass cannot follow it."""
        [source] = self.pick(scope, 1)
        cell = self.value(f"memref.alloca() : memref<{BUFFER}>")
        self.lines.append(f"memref.store {source}, {cell}[] : memref<{BUFFER}>")
        return self.produce(scope, f"memref.load {cell}[] : memref<{BUFFER}>",
                            lambda _, values: values[source])

    def forget(self, scope: Scope, buffer: str) -> None:
        if len(scope.buffers) > 1 and buffer in scope.buffers:
            scope.buffers.remove(buffer)

    def free(self, scope: Scope) -> Action:
        [buffer] = self.pick(scope, 1)
        self.forget(scope, buffer)
        self.lines.append(f"memref.dealloc {buffer} : {BUFFER}")
        return lambda machine, values: machine.free(values[buffer], ("managed", "manual"))

    def free_manually(self, scope: Scope) -> Action:
        if not scope.manual:
            return self.read(scope)
        buffer = scope.manual.pop()
        self.forget(scope, buffer)
        self.lines.append(f"memref.dealloc {buffer} {MANUAL} : {BUFFER}")
        return lambda machine, values: machine.free(values[buffer], ("manual",))

    def resize(self, scope: Scope) -> Action:
        [source] = self.pick(scope, 1)
        self.forget(scope, source)
        growth = self.random.choice([0, SIZE])
        size = self.value(f"memref.dim {source}, %c0 : {BUFFER}")
        more = self.value(f"arith.constant {growth} : index")
        total = self.value(f"arith.addi {size}, {more} : index")

        def make(machine: Machine, values: Values) -> Reference:
            data = values[source].bytes() + [None] * growth
            machine.free(values[source], ("managed",))
            return machine.allocate(data, "managed")
        return self.produce(scope, f"memref.realloc {source}({total}) : {BUFFER} to {BUFFER}", make)

    def call(self, scope: Scope, callee: Optional[Function] = None) -> Action:
        if not callee and not self.functions:
            return self.read(scope)
        function = callee or self.random.choice(self.functions)
        passed, results = self.pick(scope, function.arguments), self.names(function.results)
        self.lines.append(f"{assign(results)}func.call @{function.name}({', '.join(passed)}) : "
                          f"({types(len(passed))}) -> ({types(len(results))})")
        scope.buffers += results
        return lambda machine, values: values.update(
            zip(results, function.call(machine, [values[name] for name in passed])))

    def recurse(self, scope: Scope) -> Action:
        return self.branch(scope, lambda inner: self.call(inner, self.current))

    def choose(self, scope: Scope, results: list[str], arms: list[Body]) -> Action:
        scope.buffers += results
        return lambda machine, values: values.update(
            zip(results, arms[machine.draw(len(arms))](machine, values, [])))

    def branch(self, scope: Scope, start: Optional[Callable[[Scope], Action]] = None) -> Action:
        results = self.names(self.random.randint(0, 2))
        self.lines.append(f"{assign(results)}scf.if {self.flip()} -> ({types(len(results))}) {{")
        inner = scope.nested()
        first = (start or self.read)(inner)
        rest = self.block(inner, [], len(results), "scf.yield")

        def taken(machine: Machine, values: Values, given: list[Reference]) -> list[Reference]:
            first(machine, values)
            return rest(machine, values, given)
        arms: list[Body] = [taken, lambda *_: []]
        if results or self.random.random() < 0.5:
            self.lines.append("} else {")
            arms[1] = self.block(scope.nested(), [], len(results), "scf.yield")
        self.lines.append("}")
        return self.choose(scope, results, arms)

    def switch(self, scope: Scope) -> Action:
        results = self.names(self.random.randint(1, 2))
        self.lines.append(
            f"{assign(results)}scf.index_switch {self.draw(3)} -> {types(len(results))}")
        arms = []
        for label in ["case 0", "case 1", "default"]:
            self.lines.append(label + " {")
            arms.append(self.block(scope.nested(), [], len(results), "scf.yield"))
            self.lines.append("}")
        return self.choose(scope, results, arms)

    def region(self, scope: Scope) -> Action:
        results = self.names(self.random.randint(0, 2))
        self.lines.append(f"{assign(results)}scf.execute_region -> ({types(len(results))}) {{")
        body = self.graph(scope.nested(), [], len(results), "scf.yield")
        self.lines.append("}")
        scope.buffers += results
        return lambda machine, values: values.update(zip(results, body(machine, values, [])))

    def loop(self, scope: Scope, header: str, terminator: str, carried: int,
             trips: Callable[[Machine], int], restricted: bool = False) -> Action:
        initial, arguments = self.pick(scope, carried), self.names(carried)
        results = self.names(carried)
        bindings = ", ".join(f"{name} = {value}" for name, value in zip(arguments, initial))
        carries = f"iter_args({bindings}) -> ({types(carried)})" if carried else ""
        self.lines.append(f"{assign(results)}{header} {carries} {{")
        inner = scope.nested(*arguments)
        inner.restricted |= restricted
        body = self.block(inner, arguments, carried, terminator)
        self.lines.append("}")
        scope.buffers += results

        def run(machine: Machine, values: Values) -> None:
            current = [values[name] for name in initial]
            for _ in range(trips(machine)):
                current = body(machine, values, current)
            values.update(zip(results, current))
        return run

    def count(self, scope: Scope) -> Action:
        carried = self.random.randint(0, 3)
        if self.random.random() < 0.25:
            trips = self.random.randint(0, 3)
            return self.loop(scope, f"affine.for {self.name()} = 0 to {trips}", "affine.yield",
                             carried, lambda _: trips)
        return self.loop(scope, f"scf.for {self.name()} = %c0 to {self.draw(4)} step %c1",
                         "scf.yield", carried, lambda machine: machine.draw(4))

    def parallel(self, scope: Scope) -> Action:
        """One trip at most, so that the order of trips does not matter."""
        header, terminator = self.random.choice([
            ("scf.forall ({}) in ({})", "scf.forall.in_parallel {}"),
            ("scf.parallel ({}) = (%c0) to ({}) step (%c1)", "scf.reduce")])
        return self.loop(scope, header.format(self.name(), self.draw(2)), terminator, 0,
                         lambda machine: machine.draw(2), restricted=True)

    def repeat(self, scope: Scope) -> Action:
        initial = self.pick(scope, self.random.randint(0, 2))
        tested = self.names(len(initial))
        results = self.names(self.random.randint(0, 2))
        continued = self.names(len(results))
        bindings = ", ".join(f"{name} = {value}" for name, value in zip(tested, initial))
        self.lines.append(f"{assign(results)}scf.while ({bindings}) : "
                          f"({types(len(initial))}) -> ({types(len(results))}) {{")
        before = self.block(scope.nested(*tested), tested, len(results),
                            f"scf.condition({self.flip()})")
        self.lines += ["} do {", f"^body({parameters(continued)}):"]
        after = self.block(scope.nested(*continued), continued, len(initial), "scf.yield")
        self.lines.append("}")
        scope.buffers += results

        def run(machine: Machine, values: Values) -> None:
            current = [values[name] for name in initial]
            while True:
                goes_on = machine.draw(2) == 0
                current = before(machine, values, current)
                if not goes_on:
                    return values.update(zip(results, current))
                current = after(machine, values, current)
        return run


def immediate_dominator(targets: list[list[int]], block: int) -> int:
    """The last block without which `block` can't be reached; each block leads to the next."""
    for removed in range(block - 1, 0, -1):
        reached = [0]
        for source in reached:
            reached += {to for to in targets[source] if to != removed and to not in reached}
        if block not in reached:
            return removed
    return 0


@dataclass
class Batch:
    """A module whose `@main` returns one checksum for each run of its programs."""

    text: str
    checksums: list[int]
    # The program and the seed behind each checksum.
    runs: list[tuple[int, int]]
    # What the programs themselves leave unfreed, under manual deallocation.
    manual_bytes: int


def batch(seeds: list[int], without: frozenset[str] = frozenset(), runs_each: int = 6) -> Batch:
    result = Batch(PRELUDE, [], [], 0)
    for seed in seeds:
        program = Program(f"program{seed}", seed, without)
        machines = [(start, program.run(start)) for start in range(1, 4 * runs_each)]
        valid = [(start, machine) for start, machine in machines if machine][:runs_each]
        if valid:
            result.text += program.text + "\n"
        for start, machine in valid:
            result.runs.append((seed, start))
            result.checksums.append(machine.checksum)
            result.manual_bytes += machine.manual_bytes()

    sums = f"memref<{len(result.runs)}xi64>"
    lines = [f"func.func @main() -> {sums} {{", f"%sums = memref.alloc() : {sums}"]
    for index, (seed, start) in enumerate(result.runs):
        lines += [f"%seed{index} = arith.constant {start} : i64",
                  f"call @restart(%seed{index}) : (i64) -> i64",
                  f"call @program{seed}() : () -> ()",
                  f"%sum{index} = call @restart(%seed{index}) : (i64) -> i64",
                  f"affine.store %sum{index}, %sums[{index}] : {sums}"]
    result.text += "\n".join(lines + [f"return %sums : {sums}", "}"])
    return result
