# RUN: %python %s
"""What right recipes expand to."""

from recipes import expands, finish, query, run, same, start, write

start()

# The forms of a step.
for recipe, pipeline in [
    ("[]", ""),
    ("cse", "cse"),
    ("[cse, {cse: }, {cse: {}}, {pass: cse}, {pass: cse, options: }]", "cse,cse,cse,cse,cse"),
    ("[canonicalize: {top-down: no}]", "canonicalize{top-down=false}"),
    ("[{pass: canonicalize, options: {max-iterations: 0x10}}]", "canonicalize{max-iterations=16}"),
    ("[canonicalize: {top-down: null}]", "canonicalize"),
    ("[affine-loop-tile: {tile-sizes: [4, 8]}]", "func.func(affine-loop-tile{tile-sizes=4,8})"),
    ("[affine-loop-tile: {tile-sizes: 4}]", "func.func(affine-loop-tile{tile-sizes=4})"),
    ("[deallocate: {effects: {dev.a: [alloc, read], dev.b: free}}]",
     "deallocate{effects=dev.a=alloc+read,dev.b=free}"),
    ("[{anchor: func.func, steps: [cse, sccp]}]", "func.func(cse,sccp)"),
    ("[{anchor: func.func, pass: cse}]", "func.func(cse)"),
    ("[{anchor: func.func, cse: }]", "func.func(cse)"),
    ("[{anchor: builtin.module, pass: cse}]", "builtin.module(cse)"),
    ("[{stage: a, steps: [cse, {stage: b, steps: sccp}]}]", "cse,sccp"),
    ("builtin.module(func.func(cse), sccp)", "func.func(cse),sccp"),
    ("builtin.module(builtin.module(cse))", "builtin.module(cse)"),
    ("|\n  builtin.module(\n    cse,\n    canonicalize{top-down max-iterations=2}\n  )",
     "cse,canonicalize{top-down=true max-iterations=2}"),
    ('["any(cse)", "cse,sccp"]', "any(cse),cse,sccp"),
    ("[{pass: cse, when: no}, {pass: sccp, unless: no}, {cse: , when: yes, unless: yes}]", "sccp"),
]:
    expands(f"pipeline: {recipe}", pipeline)

# Parameters.
PARAMS = """params:
  n: 4
  my-name: f
  flag: true
  sizes: [2, 3]
  unset: {default: null}
  options: {default: {top-down: false}}
  derived: "${my-name}_$n"
  which: {default: cse, choices: [cse, sccp]}
pipeline:
"""
for step, pipeline, *flags in [
    ("canonicalize: {max-iterations: $n}", "canonicalize{max-iterations=4}"),
    ("canonicalize: {max-iterations: $n}", "canonicalize{max-iterations=7}", "--set", "n=7"),
    ("canonicalize: {max-iterations: $unset}", "canonicalize"),
    ("canonicalize: $options", "canonicalize{top-down=false}"),
    ("canonicalize{max-iterations=${n}0}", "canonicalize{max-iterations=40}"),
    ("batch: {function: $derived, sizes: $sizes}", "batch{function=f_4 sizes=2,3}"),
    ("batch: {function: $derived, sizes: [$n]}", "batch{function=f_5 sizes=5}", "--set=n=5"),
    ("batch{function=$n-$n sizes=$sizes}", "batch{function=4-4 sizes=8,9}", "--set=sizes=[8,9]"),
    ("print-ir: {label: a$$n}", 'print-ir{label="a$n"}'),
    ("print-ir: {label: $my-name}", 'print-ir{label="$n"}', "--set", "my-name=$n"),
    ("$which", "sccp", "--set", "which=sccp"),
    ("{pass: cse, when: $flag}", "", "--set", "flag=off"),
    ("{pass: $unset, unless: $flag}", ""),
]:
    expands(f"{PARAMS}  - {step}", pipeline, *flags)

# A value is only a value: it reaches the pass whole, and starts no option or pass.
write("label.yaml", "params: {text: ''}\npipeline: ['print-ir{label=$text}']")
for text in ["a b", "a},cse,print-ir{label=b", "x label=y", "a,b", "it's", '"q"', "{a}", "(", "é"]:
    setting = "--set=text='" + text.replace("'", "''") + "'"
    run("label.yaml", "in.mlir", setting, says=(f"IR Dump {text} //",))
    same(len(query("explain", "label.yaml", setting)["steps"]), 1, text)

# Includes are searched beside the including file, in -I folders, then among the built-ins.
write("lib/outer.yaml", "params: {n: 1}\npipeline: [{include: inner.yaml, with: {m: $n}}]")
write("lib/inner.yaml", "params: {m: 0}\npipeline: [canonicalize: {max-iterations: $m}]")
write("inner.yaml", "pipeline: [sccp]")
write("lib/cleanup.yaml", "pipeline: [symbol-dce]")
expands("pipeline: [{include: lib/outer.yaml, with: {n: 3}}]", "canonicalize{max-iterations=3}")
expands("pipeline: [include: outer.yaml]", "canonicalize{max-iterations=1}", "-I", "lib")
expands("pipeline: [include: inner.yaml, include: ./inner.yaml]", "sccp,sccp", "-Ilib")
expands("pipeline: [include: cleanup.yaml]", "symbol-dce", "-Ilib")
expands("pipeline: [{anchor: func.func, steps: [include: inner.yaml]}]", "func.func(sccp)")
write("cleanup", "pipeline: [symbol-dce]")
for name, folders in [("cleanup", ["-Ilib"]), ("cleanup.yaml", [])]:
    plan = query("explain", write("r.yaml", f"pipeline: [include: {name}]"), *folders)
    same([step["name"] for step in plan["steps"]], ["safe-canonicalize", "safe-cse"], name)

write("lowering/llvm.yaml", "pipeline: [nope]")
run(write("r.yaml", "pipeline: [lower-to: llvm]"), "in.mlir", "-I.")

# Lighthouse descriptors.
write("sub.yaml", 'Pipeline:\n  - pass: "canonicalize{max-iterations=$rounds top-down}"')
expands('Pipeline:\n  - pass: "cse"\n  - include: sub.yaml {rounds=3}\n  - pass: func.func(sccp)',
        "cse,canonicalize{max-iterations=3 top-down=true},func.func(sccp)")

finish()
