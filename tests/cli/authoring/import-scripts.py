# RUN: %python %s
# END.
"""`import` takes each part of a script, or says that it leaves that part out."""

from recipes import expands, finish, run, same, start, write

start()
write("passes.rsp", "--sccp\n@more.rsp\n")
write("more.rsp", "'--canonicalize=top-down=0 max-iterations=2'\n")

# These give no warning, which --strict would turn into an error.
for script, pipeline in [
    ("mlir-opt @passes.rsp --cse a.mlir", "sccp,canonicalize{top-down=false max-iterations=2},cse"),
    ('A="--sccp --symbol-dce"\nmlir-opt $A --cse a.mlir', "sccp,symbol-dce,cse"),
    ('export A=--sccp; A="$A --cse"; A+=" --inline"\nmlir-opt ${A} a.mlir', "sccp,cse,inline"),
    ('A=(\n  --sccp # first\n  "--print-ir=label=x"\n)\nA+=(--cse)\nmlir-opt "${A[@]}" a.mlir',
     "sccp,print-ir{label=x},cse"),
    ('P="cse, sccp"\nmlir-opt --pass-pipeline="builtin.module($P)" a.mlir', "cse,sccp"),
    ("A := --sccp \\\n  --cse\nA += --inline\nb.mlir: a.mlir\n\t@$(OPT) $(A) $< -o $@\n"
     "c.mlir: b.mlir\n\t$(BIN)/mlir-opt --symbol-dce $< > $@", "sccp,cse,inline,symbol-dce"),
    ("${OPT} a.mlir --cse -o $OUT", "cse"),
    ('OPT=/bin/mlir-opt\ntime "$OPT" "$DIR/a.mlir" --cse', "cse"),
    ("#!/bin/sh\nset -e\necho running mlir-opt --sccp\nmlir-opt a.mlir --cse -o b.mlir\n"
     "mlir-translate --mlir-to-llvmir b.mlir -o b.ll\nllc -O2 b.ll\n", "cse"),
    ("mlir-opt a.mlir --cse >b.mlir 2>log\ncp b.mlir c.mlir\nmlir-opt --sccp <c.mlir", "cse,sccp"),
    ("mlir-opt a.mlir --cse |\n  tee b.mlir |\n  mlir-opt --sccp -", "cse,sccp"),
    ("mlir-opt a.mlir --cse -o b.mlir; grep -c f b.mlir; mlir-opt b.mlir --sccp", "cse,sccp"),
    ("cat > a.mlir <<EOF\n// It's empty.\nEOF\nmlir-opt a.mlir --cse", "cse"),
    ('#!/bin/sh\nmlir-opt "$1" --cse > "$2"', "cse"),
    ('#!/bin/sh\nstep() {\n  local in=$1; shift\n  mlir-opt "$in" "$@" -o "$in.next"\n}\n'
     'step a.mlir --cse\nstep a.mlir.next --sccp --inline', "cse,sccp,inline"),
    ("function lower { mlir-opt $1 --cse; }", "cse"),
    ("if ! mlir-opt a.mlir --cse -o ./b; then exit 1; fi\nmlir-opt b --sccp", "cse,sccp"),
    ("mlir-opt a.mlir\n  --cse\n  --sccp", "cse,sccp"),
    ("mlir-opt --mlir-print-ir-after sccp --load-pass-plugin p.so a.mlir --cse", "cse"),
    ("// DEFINE: %{first} = -sccp \\\n// DEFINE: -cse\n// DEFINE: %{all} = mlir-opt %s %{first}\n"
     "// RUN: %{all} > %t\n// RUN: mlir-opt %t -inline | FileCheck %s\n// It's IR.\nmodule {}",
     "sccp,cse,inline"),
]:
    expands(run("import", "--strict", write("script", script), case=script), pipeline)

write("case.mlir", "// RUN: mlir-opt %s --sccp --cse | FileCheck %s\nfunc.func private @f()\n")
expands(run("import", "--strict", "case.mlir"), "sccp,cse")
expands(run("import", "--strict", "mlir-opt", "a.mlir", "--cse", "|", "mlir-opt", "--sccp"),
        "cse,sccp")
same("--mlir-print-ir-after=sccp" in run("import", "mlir-opt --cse --mlir-print-ir-after sccp"),
     True, "a flag's value")

# What is left out is named in a warning, and in a comment of the recipe.
for script, pipeline, name in [
    ("mlir-opt a.mlir --cse | sed s/f64/f32/ | mlir-opt --sccp", "cse,sccp", "sed s/f64/f32/"),
    ("mlir-opt a.mlir --cse -o b\nsed -i s/f64/f32/ b\nmlir-opt b --sccp", "cse,sccp", "sed -i"),
    ("mlir-opt a.mlir --cse -o b\npython3 fix.py b c\nmlir-opt c --sccp", "cse,sccp", "fix.py"),
    ("mlir-opt $EARLY --cse a.mlir", "cse", "$EARLY"),
    ("mlir-opt $(cat flags) --cse a.mlir", "cse", "$(cat flags)"),
    ("mlir-opt `cat flags` --cse a.mlir", "cse", "`cat flags`"),
    ('mlir-opt --cse a.mlir "$@"', "cse", "$@"),
    ('A="--sccp $B"\nmlir-opt $A a.mlir', "sccp", "$B"),
    ("A=--sccp\nif [ -n x ]; then A=--inline; fi\nmlir-opt $A --cse a.mlir", "cse", "$A"),
    ("A=--cse\nif [ -n x ]; then A+=' --inline'; fi\nmlir-opt $A a.mlir", "cse", "--inline"),
    ("mlir-opt a.mlir --cse -o b\nIR=$(mlir-opt b --sccp)", "cse", "--sccp"),
    ("mlir-opt $FLAGS $1 --cse", "cse", "$FLAGS"),
    ("// RUN: mlir-opt %s %passes -cse", "cse", "%passes"),
    ("// RUN: mlir-opt %s -cse\n// RUN: mlir-opt %s -sccp", "cse", "-sccp"),
    ("mlir-opt a.mlir --cse -o b\nmlir-opt c --sccp", "cse", "--sccp"),
    ("mlir-opt a.mlir --cse -o b\nsh -c 'mlir-opt b --sccp'", "cse", "--sccp"),
    ("for i in 1 2; do mlir-opt a.mlir --cse -o a.mlir; done", "cse", "in a loop"),
    ("mlir-opt a.mlir --canonicalize top-down=false", "canonicalize", "top-down=false"),
    ("mlir-opt --cse sccp", "cse", "sccp"),
    ("mlir-opt --cse \u2014sccp", "cse", "sccp"),
]:
    recipe = run("import", write("script", script), says=("warning:", name), case=script)
    expands(recipe, pipeline)
    same(name in recipe.split("pipeline:")[0], True, recipe)
    run("import", "--strict", "script", status=2)

# A variable in an option's value is a parameter.
TILE = "func.func(affine-loop-tile{tile-size=%s})"
for script, name, default in [
    ("N=4\nmlir-opt --affine-loop-tile=tile-size=$N a.mlir", "N", 4),
    ('N=${1:-4}; F="--affine-loop-tile=tile-size=$N"\nmlir-opt $F a.mlir', "N", 4),
    ('mlir-opt -p "builtin.module(func.func(affine-loop-tile{tile-size=${N:-4}}))"', "N", 4),
    ("N=$2\nmlir-opt --affine-loop-tile=tile-size=$N $1", "N", None),
    ("mlir-opt --affine-loop-tile=tile-size=$2 $1", "arg2", None),
]:
    recipe = run("import", "--strict", write("script", script), case=script)
    expands(recipe, TILE % 16, f"--set={name}=16")
    if default:
        expands(recipe, TILE % default)
    else:
        run("check", "r.yaml", status=2, says=(f"'{name}' has no default",))
expands(run("import", "A=2; B=4,8; mlir-opt a.mlir --affine-loop-tile=tile-sizes=$A,$B -o b;"
            "A=3; mlir-opt b --print-ir=label=x$A"),
        "func.func(affine-loop-tile{tile-sizes=5,4,8}),print-ir{label=x3}", "--set=A=5")

for rest, has_target in [
    ("| mlir-translate --mlir-to-llvmir | llc", True), ("-o b; $RUNNER -e main b", True),
    ("| tee b | bin/mlir-cpu-runner", True), ("> b\n$RUN b -entry-point-result=void", True),
    ("| mlir-translate --mlir-to-cpp", False), ("-o b; mlir-translate -mlir-to-llvmir c", False),
    ("| FileCheck runner.mlir", False),
]:
    same("\ntarget: llvm\n" in run("import", f"mlir-opt a.mlir --convert-to-llvm {rest}"),
         has_target, rest)

for script, text in [("mlir-opt @absent.rsp --cse", "absent.rsp"),
                     ("mlir-opt --print-ir=$X a.mlir", "$X is not known"),
                     ("mlir-opt --cse 'a.mlir --sccp", "script:1:16: error: this quote"),
                     ("// RUN: FileCheck %s", "no pass to import")]:
    run("import", write("script", script), status=2, says=(text,))

finish()
