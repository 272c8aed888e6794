# RUN: %python %s
"""Every whole recipe in the manual passes the checks and its own tests."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import manual

failures, count = [], 0
for page in manual.PAGES:
    with tempfile.TemporaryDirectory() as folder:
        manual.save_files(page, Path(folder))
        for example in manual.examples(page):
            if example.language != "yaml":
                continue
            count += 1
            Path(folder, "example.yaml").write_text(example.text)
            commands = [["check"]]
            if re.search("(?m)^tests:", example.text):
                commands.append(["test"])
            for command in commands:
                run = subprocess.run(["pipeline-run", *command, "example.yaml"], cwd=folder,
                                     capture_output=True, text=True)
                if run.returncode:
                    failures.append(f"{example.place}:\n{run.stdout}{run.stderr}")

assert count, "the manual holds no recipe"
sys.exit("\n".join(failures) or None)
