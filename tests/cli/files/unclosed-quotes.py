# RUN: %python %s
"""A quote that is left open is an error at that quote, and never hides what follows it."""

from recipes import expands, finish, query, refused, run, same, start, write

start()

FAILING = '{name: b, input: in.mlir, expect: {ops: {arith.muli: 99}}}'
for quote in "\"'":
    for ending in ("\n", "\r\n", "\n  \n", "\n# The end.\n", ""):
        refused(f"pipeline: [cse]\ndescription: {quote}Lowers\ntarget: llvm{ending}",
                "r.yaml:2:14:", "quote is not closed")
    for recipe, place in [
        ("pipeline:\n  - @cse\n  - sccp\n", "2:5:"),
        ("pipeline: [cse]\n@name: x\ntarget: llvm\n", "2:1:"),
        ("pipeline: [cse]\nname: &a !!str @x\ntarget: llvm\n", "2:16:"),
        # A later quote closes it, with or without a syntax error after that.
        ("pipeline: [cse]\nname: @x\ntarget: llvm\ndescription: y@\n", "2:7:"),
        ("pipeline: [cse]\nname: @x\ntarget: llvm\ndescription: @y@\n", "2:7:"),
        ("pipeline:\n  - print-ir: {label: @a}\n  - sccp\n", "2:23:"),
        ("pipeline:\n  - print-ir{label=@a}\n", "2:20:"),
    ]:
        refused(recipe.replace("@", quote), f"r.yaml:{place}", "quote is not closed")

    write("inner.yaml", f"pipeline: [cse]\nname: {quote}x\ntarget: llvm\n")
    refused("pipeline: [include: inner.yaml]", "inner.yaml:2:7: error: this quote is not closed")
    refused("params: {a: 1}\npipeline: []", "quote is not closed", flags=(f"--set=a={quote}x\n",))

    # The tests after the quote are not skipped, even when a folder is searched for them.
    write("suite/a.yaml", "pipeline: [cse]\ntests:\n  - input: ../in.mlir\n"
          f"    expect: {{ops: {{arith.muli: 1}}}}\n    name: {quote}a\n  - {FAILING}\n")
    write("suite/b.yaml", f"pipeline: [cse]\nname: {quote}a\ntests:\n  - {FAILING}\n")
    for path in ("suite/a.yaml", "suite"):
        run("test", path, status=2, says=("a.yaml:5:11: error: this quote is not closed",))
    run("test", "suite", status=2, says=("b.yaml:2:7: error: this quote is not closed",))

refused('pipeline: [cse]\nname: "x\\"\n', "2:7: error: this quote is not closed")
refused("pipeline: [cse]\nname: 'x''\n", "2:7: error: this quote is not closed")

# Quoted text may still span lines, and end in an escaped character.
expands('pipeline: "builtin.module(\ncse,\nsccp\n)"\n', "cse,sccp")
for written, text in [('"a\n  b: c\n  - d"', "a b: c - d"), ('"a\\\\"', "a\\"), ("'a''b'", "a'b"),
                      ("it's", "it's"), ('|\n  "a\n  b: c', '"a\nb: c')]:
    write("r.yaml", f"description: {written}\npipeline: []\n")
    same(query("describe", "r.yaml")["summary"], text, written)

finish()
