"""Long programs in which each step computes a buffer from the one before."""

SHAPES = ["chain", "if", "iffresh", "for", "select", "cfg"]


def program(shape: str, steps: int, elements: int) -> str:
    """`@main(%flag, %trips)` adds one to a buffer of ones, at some or all of the steps."""
    buffer = f"memref<{elements}xf32>"

    def increment(target: str, source: str) -> str:
        return f"""{target} = memref.alloc() : {buffer}
            linalg.map ins({source} : {buffer}) outs({target} : {buffer}) (%x: f32, %unused: f32) {{
              %y = arith.addf %x, %one : f32
              linalg.yield %y : f32
            }}"""

    def step(index: int) -> str:
        old, new, made = f"%b{index - 1}", f"%b{index}", f"%t{index}"
        taken = "%flag" if index % 2 else "%other"
        fresh = f"{increment(made, old)}\nscf.yield {made} : {buffer}"
        return {
            "chain": increment(new, old),
            "if": f"{new} = scf.if {taken} -> {buffer} {{ {fresh} }} "
                  f"else {{ scf.yield {old} : {buffer} }}",
            "iffresh": f"{new} = scf.if {taken} -> {buffer} {{ {fresh} }} else {{ {fresh} }}",
            "for": f"{new} = scf.for %i = %c0 to %trips step %c1 iter_args(%a = {old}) "
                   f"-> {buffer} {{ {increment(made, '%a')}\nscf.yield {made} : {buffer} }}",
            "select": f"{increment(made, old)}\n"
                      f"{new} = arith.select {taken}, {made}, {old} : {buffer}",
            "cfg": f"cf.cond_br {taken}, ^do{index}, ^join{index}({old} : {buffer})\n"
                   f"^do{index}: {increment(made, old)}\ncf.br ^join{index}({made} : {buffer})\n"
                   f"^join{index}({new}: {buffer}):",
        }[shape]

    body = "\n".join(step(index) for index in range(1, steps))
    return f"""func.func @main(%flag: i1, %trips: index) -> f32 {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %one = arith.constant 1.0 : f32
        %true = arith.constant true
        %other = arith.xori %flag, %true : i1
        %b0 = memref.alloc() : {buffer}
        linalg.fill ins(%one : f32) outs(%b0 : {buffer})
        {body}
        %result = memref.load %b{steps - 1}[%c0] : {buffer}
        return %result : f32
    }}"""
