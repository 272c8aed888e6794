# RUN: %python %s
"""Input that nests beyond the stated limit is refused, and input within the limit runs."""

import resource
from pathlib import Path

from recipes import finish, run, same, start, write

start()


def set_limit(levels):
    resource.setrlimit(resource.RLIMIT_STACK,
                       (levels * 4096, resource.getrlimit(resource.RLIMIT_STACK)[1]))


def attribute(value):
    return f"module attributes {{a.b = {value}}} {{}}"


def function(body):
    return f"func.func @f(%c: i1, %i: index) {{\n{body}\nreturn\n}}"


def aliases(first, template, use, depth):
    lines = [template.replace("NEW", str(i + 1)).replace("OLD", str(i)) for i in range(depth)]
    return "\n".join([first, *lines, use.replace("NEW", str(depth))])


FORMS = {
    "modules": lambda n: "module {\n" * n + "}\n" * n,
    "branches": lambda n: function("scf.if %c {\n" * n + "}\n" * n),
    "loops": lambda n: function("".join(f"scf.for %i{k} = %i to %i step %i {{\n"
                                        for k in range(n)) + "}\n" * n),
    "arrays": lambda n: attribute("[" * n + "]" * n),
    "dictionaries": lambda n: attribute("{a = " * n + "1" + "}" * n),
    "tuples": lambda n: attribute("tuple<" * n + ">" * n),
    "function types": lambda n: attribute("(" * n + ") -> i1" * n),
    "locations": lambda n: "module {} loc(" + '"a"(' * n + "unknown" + ")" * (n + 1),
    "parentheses": lambda n: attribute("affine_map<(i) -> (" + "(" * n + "i" + ")" * n + ")>"),
    "negations": lambda n: attribute("affine_map<(i) -> (" + "-" * (2 * n) + "i)>"),
    "divisions": lambda n: attribute("affine_map<(i)[s] -> (i" + " floordiv s" * (2 * n) + ")>"),
    "aliases": lambda n: aliases("!t0 = i1", "!tNEW = tuple<!tOLD>", attribute("!tNEW"), n),
}

LIMIT = 256
set_limit(LIMIT)
write("out.mlir", "kept")
for name, form in FORMS.items():
    run("cleanup", write("in.mlir", form(LIMIT - 5)), case=name)
    for depth in (LIMIT + 1, 20_000):
        run("cleanup", write("in.mlir", form(depth)), "-o", "out.mlir", status=1, case=name,
            says=("in.mlir:", f"beyond the limit of {LIMIT} levels", "ulimit -s"))
same(Path("out.mlir").read_text(), "kept", "the output of a refused run")

# Brackets count only where they nest.
MANY = 10 * LIMIT
for text in [attribute('"' + "({[<" * MANY + '\\""'), "// " + "{" * MANY + "\nmodule {}",
             attribute("[" + ", ".join(["-1", "affine_set<(i) : (i <= 0, -i >= 0)>"] * MANY) + "]"),
             function("".join(f"%a{k} = arith.constant -1 : i32\n" for k in range(MANY)))]:
    run("cleanup", write("in.mlir", text))

DEEP = write("deep.mlir", FORMS["modules"](2 * LIMIT))
run(write("r.yaml", "pipeline: [transform: deep.mlir]"), "in.mlir", status=2,
    says=(f"deep.mlir:{LIMIT + 1}:8: error: this is nested beyond",))
set_limit(4 * LIMIT)
run("cleanup", DEEP, "--emit=bytecode", "-o", "deep.mlirbc")
set_limit(LIMIT)
run("cleanup", "deep.mlirbc", status=1, says=(f"beyond the limit of {LIMIT} levels",))

finish()
