# RUN: %python %s
"""The commands of the README and the first-recipe page succeed, and print what is shown.

In shown output, `...` stands for any text. A timing table's times and op counts may differ.
"""

import re
import subprocess
import tempfile
from pathlib import Path

import manual


def commands_of(example):
    """Pairs of a command and the output that is shown for it."""
    if example.language == "sh":
        return [(line, "...") for line in example.text.replace("\\\n", "").splitlines()]
    if example.language == "console":
        return [part.split("\n", 1) for part in re.split(r"(?m)^\$ ", example.text)[1:]]
    return []


def without_figures(output):
    return " ".join(re.sub(r"\d+\.\d\d\b|\d+\.\d%|\d+ +\d+(?= +(yes|no)\b)", "", output).split())


def follow(page, folder):
    (folder / "recipes").symlink_to(manual.ROOT / "recipes")
    manual.save_files(page, folder)
    count = 0
    for example in manual.examples(page):
        for command, shown in commands_of(example):
            command = command.replace("./dev run ", "pipeline-run ")
            # `./dev test` is what runs this test.
            if command.startswith("./dev test"):
                continue
            count += 1
            run = subprocess.run(command, shell=True, cwd=folder, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            context = f"{example.place}: {command}\n{run.stdout}"
            assert run.returncode == 0, context
            pattern = ".*".join(re.escape(without_figures(part)) for part in shown.split("..."))
            assert re.fullmatch(pattern, without_figures(run.stdout)), context
    assert count, f"{page} holds no command"


readme = manual.ROOT / "README.md"
for page in readme, manual.ROOT / "docs/first-recipe.md":
    with tempfile.TemporaryDirectory() as folder:
        follow(page, Path(folder))

shown_recipe = next(each.text for each in manual.examples(readme) if each.language == "yaml")
assert shown_recipe == (manual.ROOT / "recipes/examples/mlp-gradient.yaml").read_text()
