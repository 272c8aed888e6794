# RUN: %python %s
"""Learned contracts find the mistakes that break a recipe, and nothing in the working one."""

from pathlib import Path

import yaml

from recipes import finish, query, run, same, start, write
from tools import (FIR_OPT, FORTRAN_FILES, FORTRAN_RECIPE, breaks, findings, forget_tools,
                   fortran_steps, mistakes, to_hlfir)

start()
forget_tools()
sample, steps = to_hlfir(FORTRAN_FILES[2]), fortran_steps()
run("learn", str(FORTRAN_RECIPE), sample, "--tool", FIR_OPT, "-o", "fir.yaml")
learned = yaml.safe_load(Path("fir.yaml").read_text())
same("cse" in learned, False, "a pass that has a contract")
same("fir.do_loop" in learned["cfg-conversion"]["removes"], True, "removes")
same("cf.br" in learned["cfg-conversion"]["may-create"], True, "may-create")
same("hlfir.elemental" in learned["convert-hlfir-to-fir"]["rejects"], True, "rejects")

same(findings(steps, sample, "fir.yaml"), [], "the working recipe")
run("check", str(FORTRAN_RECIPE), "--tool", FIR_OPT, "--contracts", "fir.yaml", "--strict")
found = {name: findings(wrong, sample, "fir.yaml") for name, wrong in mistakes(steps, reach=1)
         if breaks(wrong, sample)}
missed = [name for name, diagnostics in found.items() if not diagnostics]
same(len(found) >= 10 and len(missed) <= len(found) / 5, True, f"{missed} of {len(found)}")
same({item["severity"] for diagnostics in found.values() for item in diagnostics}, {"warning"},
     "evidence is no proof")

# A contract that a user has written is proof, and may be for a linked pass too.
write("r.yaml", "pipeline: [symbol-privatize]")
write("own.yaml", "\ufeffsymbol-privatize: {rejects: [func.func]}\r\n")
run("check", "r.yaml", "in.mlir", "--contracts", "own.yaml", status=2, says=("cannot handle",))
same(query("describe", "symbol-privatize", "--contracts", "own.yaml")["contract"],
     {"rejects": ["func.func"]}, "describe")
for text, message in [("cse: {remove: [scf]}", "did you mean 'removes'?"), ("[cse]", "a map"),
                      ("version: 2", "upgrade"), ("pipeline: [cse]", "is a recipe")]:
    run("check", "r.yaml", "--contracts", write("bad.yaml", text), status=2, says=(message,))
run("check", "r.yaml", "--contracts", "none.yaml", status=1, says=("cannot read",))
run(write("host.yaml", "pipeline: [snapshot-op-locations]"), "in.mlir", "--contracts",
    write("lie.yaml", "snapshot-op-locations: {}"), status=2, says=("--allow-host-access",))

run("learn", write("bad.yaml", "pipeline: [fir-to-llvm-ir]"), sample, "--tool", FIR_OPT,
    "-o", "fir.yaml", status=1, says=("while learning from 'matrices.mlir'",))
same(yaml.safe_load(Path("fir.yaml").read_text()), learned, "the file after a failure")
finish()
