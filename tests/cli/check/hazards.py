# RUN: %python %s
"""Each hazard is real, draws its warning, can be acknowledged, and spares a harmless variant."""

import json
import re
import subprocess
from pathlib import Path

import driver
import recipes

recipes.start()


def run(command, recipe, ir, *flags):
    Path("recipe.json").write_text(json.dumps(recipe))
    return subprocess.run([driver.PROGRAM, command, "recipe.json", "-", *flags], input=ir,
                          text=True, capture_output=True)


def interpret(pipeline, ir, args):
    """The results, or nothing if the IR is invalid or its behaviour undefined."""
    process = run("exec", {"pipeline": pipeline}, ir, "--interpret", "--entry=main",
                  "--format=json", *[f"--arg={arg.strip()}" for arg in args.split(";") if arg])
    assert process.returncode in (0, 1), process.stderr
    return json.loads(process.stdout)["results"] if process.returncode == 0 else None


shown = set()
for ir in (driver.ROOT / "tests/cli/check/Inputs/hazards.mlir").read_text().split("// -----\n"):
    case = dict(re.findall(r"(?m)^// (\w+): ?(.*)$", ir))
    name, recipe = case["hazard"], {"pipeline": case["pass"]}
    shown.add(name)

    right = interpret("strip-debuginfo", ir, case["args"])
    assert right and interpret(case["pass"], ir, case["args"]) != right, f"{name} is no hazard"

    warned = run("check", recipe, ir)
    assert warned.returncode == 0 and warned.stderr.count("warning:") == 1, warned.stderr
    assert f"acknowledge: [{name}]" in warned.stderr and "https://" in warned.stderr, warned.stderr
    assert run("check", {**recipe, "acknowledge": [name]}, ir, "--strict").returncode == 0, name
    if "harmless" in case:
        harmless = run("check", recipe, ir.replace(*case["harmless"].split(" => ")))
        assert harmless.returncode == 0 and not harmless.stderr, (name, harmless.stderr)

contracts = "".join(path.read_text() for path in (driver.ROOT / "recipes/contracts").iterdir())
assert shown == set(re.findall(r"(?m)^    ([\w-]+):\n      has:", contracts))

CEIL = "func.func @f(%x: f32) -> f32 {\n %y = math.ceil %x : f32\n return %y : f32\n}"
misspelt = run("check", {"pipeline": ["math-expand-ops"], "acknowledge": "ceil-loses-sing"}, CEIL)
assert "did you mean 'ceil-loses-sign'" in misspelt.stderr, misspelt.stderr
assert "may miscompile" in misspelt.stderr

# A hazard needs its ops to be there still, and a recipe may state one of its own.
assert not run("check", {"pipeline": ["convert-math-to-llvm", "math-expand-ops"]}, CEIL).stderr
for hazard, status, text in [
        ({"has": "math", "effect": "rounds badly"}, 0, "may miscompile this input: it rounds"),
        ({"has": "math", "effect": "errs", "trigger": "rounding"}, 0, "which does not exist"),
        ({"has": "math"}, 2, "a hazard needs 'has' and 'effect'")]:
    own = run("check", {"pipeline": ["cse"], "contracts": {"cse": {"hazards": {"x": hazard}}}},
              CEIL)
    assert own.returncode == status and text in own.stderr, own.stderr
