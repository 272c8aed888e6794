# REQUIRES: make
# RUN: %python %s
# END.
"""The recipe that `import` makes of a Makefile gives the IR that Make gives."""

import subprocess
from pathlib import Path

import yaml

from recipes import INPUT, expands, finish, run, same, start, write

start()
write("k.mlir", INPUT + """
func.func @clear(%m: memref<64x64xf32>, %x: f32) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %x, %m[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
""")


def agrees(makefile, goal, result, *settings):
    """`result` is the last IR that Make writes for `goal`. Returns the recipe."""
    subprocess.run(["make", "-sBf", write("build.mk", makefile), goal, *settings], check=True)
    run("import", "--strict", "build.mk", "--rule", goal, "-o", "r.yaml", case=makefile)
    flags = [f"--set={setting}" for setting in settings]
    same(run("r.yaml", "k.mlir", *flags, case=makefile), Path(result).read_text(), makefile)
    return yaml.safe_load(Path("r.yaml").read_text())


# Rules in another order than they run, with patterns, an include and a condition.
write("tools.mk", "BIN :=\nMLIR_OPT = $(BIN)mlir-opt\nTRANSLATE = mlir-translate\n")
PATTERNS = """\
include tools.mk
TILE ?= 8  # A cache line of doubles.
SOURCES := k.mlir
LOWER = --lower-affine --convert-scf-to-cf \\
        --convert-to-llvm
ifeq ($(shell uname),Plan9)
  LIBS := a.out
else
  LIBS := a.so
endif
ifneq ($(TILE),)
  LOWER += --reconcile-unrealized-casts
endif

.PHONY: all
all: $(patsubst %.mlir,%.ll,$(SOURCES))

%.ll: %.low.mlir
\t$(TRANSLATE) --mlir-to-llvmir $< -o $@
%.low.mlir: %.tiled.mlir | folder
\t@echo "lowering $<: with --cse left out"
\t-@$(MLIR_OPT) $(LOWER) $< > $@
%.tiled.mlir: %.mlir
\t${MLIR_OPT} ./$< '--affine-loop-tile=tile-size=$(TILE)' -o ./$*.tiled.mlir
folder: ; @true
.SECONDARY:
"""
for settings in ([], ["TILE=16"]):
    recipe = agrees(PATTERNS, "all", "k.low.mlir", *settings)
    same((recipe["params"], recipe["target"]), ({"TILE": 8}, "llvm"), "the parameter and target")
same(run("import", "--strict", "build.mk"), Path("r.yaml").read_text(), "without --rule")

# Canned recipes, a target's own variables, and a pipeline over several lines.
TARGETS = """\
#!/bin/bash
SIZES := 4,8
FIRST := --affine-loop-tile=tile-sizes=$(SIZES)
FACTOR = 2
define optimize
\tmlir-opt $(1) $(2) \\
\t  -o $@
endef

tiled.out: k.mlir
\t$(call optimize,$<,$(FIRST))
unrolled.out: FACTOR = 4
unrolled.out:
\t@mlir-opt k.mlir -pass-pipeline="builtin.module( \\
\t\tfunc.func(affine-loop-unroll{unroll-factor=${FACTOR}}), \\
\t\tcse)" | \\
\tmlir-opt $(addprefix --,sccp canonicalize) -o $(basename $@).out
shell.out:
\tP=--cse; mlir-opt k.mlir $$P > $@
"""
recipe = agrees(TARGETS, "tiled.out", "tiled.out")
same((recipe["params"], "target" in recipe), ({"SIZES": [4, 8]}, False), "a list")
same(agrees(TARGETS, "unrolled.out", "unrolled.out")["params"], {"FACTOR": 4}, "a target's value")
agrees(TARGETS, "shell.out", "shell.out")
run("import", "build.mk", says=("left out: unrolled.out, shell.out", "--rule"))
run("import", "build.mk", "--rule=tiled", status=2, says=("did you mean 'tiled.out'",))

# `:=` keeps the value that a variable had then.
agrees("N := 2\nA := --affine-loop-tile=tile-size=$(N)\nN := 4\n"
       "o: ; mlir-opt k.mlir $(A) --affine-loop-tile=tile-size=$(N) -o $@", "o", "o")

# Lines as they are pasted: without their variables, their rule or their tabs.
for lines, pipeline in [
    ("\t@${MLIR_OPT} ./a.mlir \\\n\t\t--cse -sccp \\\n\t\t-o ./log.mlir", "cse,sccp"),
    ("$(MY_OPT) $< --cse -o $@", "cse"),
    ("lower:\n    @$(OPT) a.mlir --cse | \\\n    $(OPT) --sccp\n", "cse,sccp"),
    ("\t$(MLIR_OPT) $(INPUT) --cse -o $(OUTPUT)", "cse"),
    ("\t$(MLIR_OPT) $< --cse | $(TRANSLATE) -mlir-to-llvmir -o a.ll\n\t$(OPT) -sccp a.ll", "cse"),
]:
    expands(run("import", "--strict", lines, case=lines), pipeline)

# What it cannot follow, it names.
for makefile, pipeline, text in [
    ("P = --cse\nifdef FAST\nP += --sccp\nendif\na:\n\tmlir-opt a.mlir $(P)", "cse", "--sccp"),
    ("P = --cse\nifeq ($(shell x),y)\nP += --sccp\nendif\na:\n\tmlir-opt a.mlir $(P)", "cse",
     "Makefile:3:1: warning"),
    ("P != cat flags\na:\n\tmlir-opt a.mlir $(P) --cse", "cse", "Makefile:3:18: warning: $(P)"),
    ("a:\n\tmlir-opt a.mlir --cse $(shell cat flags)", "cse", "$(shell cat flags)"),
    ("A = $(A) $(A)\na:\n\tmlir-opt a.mlir --cse $(wildcard $(A))", "cse", "$(wildcard"),
]:
    expands(run("import", write("Makefile", makefile), says=(text,), case=makefile), pipeline)
run("import", write("Makefile", "a:\n\n\tmlir-opt a.mlir --csee"), status=2,
    says=("Makefile:3:18: error: unknown pass",))
run("import", write("Makefile", "a: b\nb: a\n\tcc a.c"), status=2, says=("no pass to import",))

finish()
