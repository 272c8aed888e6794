"""Times `pipeline-run lsp` from an edit of recipes/cpu.yaml to its findings.

The peer is `pipeline-run check` on the same text, which an editor could run on each save instead.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "support"))

from language_client import Client  # noqa: E402
from recipes import PROGRAM  # noqa: E402

EDITS = 30
INPUT = ROOT / "recipes" / "examples" / "mlp.mlir"


def measure(folder: Path, label: str, text: str, has_findings: bool) -> None:
    path = folder / "cpu.yaml"
    client = Client(path)
    client.edit(text)
    ours, peers = [], []
    for edit in range(EDITS):
        start = time.perf_counter()
        findings = client.edit(f"{text}# edit {edit}\n")
        ours.append(1000 * (time.perf_counter() - start))
        if bool(findings) != has_findings:
            sys.exit(f"{label}: unexpected findings: {findings}")
    client.close()
    path.write_text(text)
    for _ in range(EDITS // 10):
        start = time.perf_counter()
        subprocess.run([PROGRAM, "check", path, INPUT], capture_output=True)
        peers.append(1000 * (time.perf_counter() - start))
    median, peer = statistics.median(ours), statistics.median(peers)
    print(f"{label:24} median {median:5.1f} ms, worst {max(ours):5.1f} ms; "
          f"check {peer:5.1f} ms, ratio {median / peer:.2f}")


def main() -> None:
    recipe = f"# pipeline-run: input={INPUT}\n" + (ROOT / "recipes" / "cpu.yaml").read_text()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(folder, "as it is", recipe, False)
        measure(folder, "a misspelt pass", recipe.replace("- cpu-fuse", "- cpu-fus"), True)
        measure(folder, "a missing step", recipe.replace("- include: bufferize", ""), True)
        measure(folder, "no lowering", recipe.replace("- lower-to: llvm", "- cse"), True)


if __name__ == "__main__":
    main()
