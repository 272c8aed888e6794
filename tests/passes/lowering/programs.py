# RUN: %python %s
"""Each program in Inputs/programs gives its stated results through `llvm`, `cpu` and `cleanup`.

A file holds several, between `// -----` lines. `// ARGS:` has the arguments of `@main`, between
semicolons, and `// RESULTS:` the JSON of its results, which follow from the ops' documented
meaning. `// ERROR:` instead has words from the refusal. Arguments name the files to try.
"""

import json
import re
import resource
import subprocess
import sys

import numpy as np

import driver
import files

FOLDER = driver.ROOT / "tests" / "Inputs" / "programs"
ROUTES = [["llvm"], ["cpu"], ["cleanup"]]
# This strategy runs passes of upstream's, which fold.
EXTRA_ROUTES = {"folds.mlir": [["llvm", "--set=strategy=ownership"]]}


def agree(found, wanted):
    if np.shape(found) != np.shape(wanted):
        return False
    if np.asarray(wanted).dtype.kind == "f":
        return np.allclose(np.asarray(found, float), wanted, rtol=1e-6, atol=1e-6)
    return found == wanted


def find_fault(program, route):
    header = dict(re.findall(r"^// (ARGS|RESULTS|ERROR): *(.*)$", program, re.MULTILINE))
    args = [f"--arg={arg.strip()}" for arg in header.get("ARGS", "").split(" ; ") if arg]
    run = subprocess.run([driver.PROGRAM, "exec", *route, "-", "--format=json", *args],
                         input=program, capture_output=True, text=True, timeout=60)
    if "ERROR" in header:
        is_refused = run.returncode == 1 and header["ERROR"] in run.stderr
        return "" if is_refused else f"status {run.returncode}, and not that error: {run.stderr}"
    if run.returncode:
        return f"status {run.returncode}: {run.stderr}"
    report, wanted = json.loads(run.stdout), json.loads(header["RESULTS"])
    if len(wanted) != len(report["results"]) or not all(map(agree, report["results"], wanted)):
        return f"got {report['results']}"
    if report.get("written_args") and not re.search(r"@main\([^)]*memref", program):
        return "wrote into a tensor argument"
    return "leaked" if report["heap"]["leaked_bytes"] else ""


# The programs in stack.mlir would overflow this.
resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
faults = 0
for path in [FOLDER / name for name in sys.argv[1:]] or files.matches(FOLDER, "*.mlir"):
    line = 1
    for program in path.read_text().split("// -----"):
        for route in ROUTES + EXTRA_ROUTES.get(path.name, []):
            if fault := find_fault("\n" * (line - 1) + program, route):
                print(f"{path.name}:{line}: {route}: {fault[:700]}", flush=True)
                faults += 1
                break
        line += program.count("\n")
sys.exit(faults > 0)
