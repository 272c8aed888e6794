"""What `--tool` costs over the tool alone, and how many mistakes learned contracts find."""

import filecmp
import re
import statistics
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from engine import PROGRAM, Contender, race  # noqa: E402
from recipes import start  # noqa: E402
from tools import (FIR_OPT, FORTRAN_FILES, FORTRAN_RECIPE, breaks, findings,  # noqa: E402
                   forget_tools, fortran_steps, mistakes, to_hlfir)

RECIPE, TOOL = str(FORTRAN_RECIPE), ["--tool", FIR_OPT]


def measure_overhead(copies: int = 150, rounds: int = 5) -> None:
    source = Path("many.f90")
    source.write_text("".join(re.sub(r"\bscaled\b", f"scaled{i}", FORTRAN_FILES[2].read_text())
                              for i in range(copies)))
    ir = to_hlfir(source)
    pipeline = subprocess.check_output([PROGRAM, "explain", "--pipeline", RECIPE, *TOOL], text=True)
    alone = Contender([FIR_OPT, f"--pass-pipeline={pipeline.strip()}", ir, "-o", "alone"])
    plain = Contender([PROGRAM, RECIPE, ir, *TOOL, "-o", "plain"])
    timed = Contender([PROGRAM, RECIPE, ir, *TOOL, "-o", "timed", "--timing"])
    race([alone, plain, timed], rounds)
    if not all(filecmp.cmp("alone", output, shallow=False) for output in ("plain", "timed")):
        raise SystemExit("the outputs differ")
    print(f"{FIR_OPT} alone takes {statistics.median(alone.seconds):.2f} s; a plain run "
          f"{plain.ratio_to(alone):.2f} times that, and one with --timing "
          f"{timed.ratio_to(alone):.2f} times", flush=True)


def measure_learning(reach: int) -> None:
    samples, steps = [to_hlfir(source) for source in FORTRAN_FILES], fortran_steps()
    subprocess.run([PROGRAM, "learn", RECIPE, *samples, *TOOL, "-o", "fir.yaml"], check=True)
    outcomes: dict[bool, list[bool]] = {True: [], False: []}
    for sample in samples:
        false_alarms = findings(steps, sample, "fir.yaml")
        print(f"{sample}: {len(false_alarms)} findings in the working recipe")
        for name, wrong in mistakes(steps, reach):
            is_broken, is_flagged = breaks(wrong, sample), bool(findings(wrong, sample, "fir.yaml"))
            outcomes[is_broken].append(is_flagged)
            if is_broken and not is_flagged:
                print(f"  missed: {name}", flush=True)
    for is_broken, flagged in outcomes.items():
        print(f"flagged {sum(flagged)} of the {len(flagged)} mistakes that "
              f"{'break the recipe' if is_broken else 'do no harm'}")


if __name__ == "__main__":
    start()
    forget_tools()
    measure_overhead()
    measure_learning(reach=1)
