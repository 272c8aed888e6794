# RUN: %python %s %build
"""Exercises every fenced block of the manual, or of the pages that follow the build folder.

A page is followed from top to bottom in a copy of recipes/examples, and the README in a folder
that holds that copy. A block whose first line is a comment with a file's name is saved there.

  sh           Each command succeeds.
  console      So does each `$ command`, unless `$ echo $?` shows another status, and it prints
               what is shown. `...` stands for any text. Spaces and measurements may differ.
  python       It runs.
  mlir         It parses and verifies.
  yaml         Its tests pass, and it runs on the file that an `input=FILE` tag names.
  a saved file A later command runs it.
  from=PATH    It is an excerpt of that file, which other tests build or run.
  exempt=WHY   It is no example.

A block to which none of these applies is an error.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import manual

BUILD = Path(sys.argv[1])
EXEMPT_COMMANDS = {
    "./dev test": "it is what runs this test",
    "./dev package && sudo apt install ./build-release/pipeline-run_*.deb":
        "it changes the system",
}
# The build is already done, and a named component leaves a real installation's manifest alone.
STAND_INS = {
    "./dev run": "pipeline-run",
    "PRESET=release ./dev build && cmake --install build-release":
        shlex.join(["cmake", "--install", str(BUILD), "--component", "Unspecified"]),
}
# Times, and the shares and op counts of a timing table.
MEASUREMENT = re.compile(r'[\d.e-]+(?= ms\b)|"(compile_ms|min|median)": *[\d.e-]+'
                         r"|(?<= )(\d+\.\d\d +){1,2}\d+\.\d%( +\d+ +\d+(?= +(yes|no)\b))?")


class Failure(Exception):
    pass


def squeezed(text):
    return "".join(text.split())


def run(command, folder, shown="...", status=0):
    if command.partition(" #")[0].strip() in EXEMPT_COMMANDS:
        return
    for written, stand_in in STAND_INS.items():
        command = command.replace(written, stand_in)
    result = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode != status:
        raise Failure(f"`{command}` exits with {result.returncode}, not {status}\n{result.stdout}")
    parts = squeezed(MEASUREMENT.sub("#", shown)).split("...")
    printed = squeezed(MEASUREMENT.sub("#", result.stdout))
    if not re.fullmatch(".*".join(map(re.escape, parts)), printed):
        raise Failure(f"`{command}` prints something else\n{result.stdout}")


def commands_of(example):
    """Each command, with the output and the exit status that are shown for it."""
    text = example.text.replace("\\\n", "")
    if example.language == "sh":
        return [(line, "...", 0) for line in text.splitlines()]
    commands = []
    if example.language == "console":
        for part in re.split(r"(?m)^\$ (?!echo \$\?)", text)[1:]:
            command, _, rest = part.partition("\n")
            shown, _, status = rest.partition("$ echo $?\n")
            commands.append((command, shown, int(status or 0)))
    return commands


def is_run_by(name, later_examples):
    use = "^cmake -B " if name == "CMakeLists.txt" else (
        rf"^pipeline-run (?!check |explain |describe )(.* )?{re.escape(name)}( |$)")
    return any(re.search(use, command)
               for example in later_examples for command, _, _ in commands_of(example))


def exercise(example, later_examples, folder):
    tags = example.tags
    if unknown := tags.keys() - {"input", "from", "exempt"}:
        raise Failure(f"unknown tags: {sorted(unknown)}")
    if tags.get("exempt"):
        return

    file = example.name or f"example.{example.language}"
    (folder / file).write_text(example.text, encoding="utf-8")
    if source := tags.get("from"):
        if squeezed(example.text) not in squeezed((manual.ROOT / source).read_text("utf-8")):
            raise Failure(f"this is no excerpt of {source}")
        file = shlex.quote(str(manual.ROOT / source))

    commands = commands_of(example)
    if example.language == "mlir":
        commands.append((f"pipeline-run cleanup {file} --allow-unregistered-dialect",))
    if example.language == "python" and not source:
        commands.append((shlex.join([sys.executable, file]),))
    if example.language == "yaml" and "input" in tags:
        commands.append((f"pipeline-run {file} {tags['input']}",))
    if example.language == "yaml" and re.search("(?m)^tests:", example.text):
        commands.append((f"pipeline-run test {file}",))
    if not (commands or source or example.name and is_run_by(example.name, later_examples)):
        raise Failure("nothing exercises this block; see tests/docs/examples.py")
    for command, *expected in commands:
        run(command, folder, *expected)


def follow(page, home):
    """Yields the page's failures."""
    os.environ.update(HOME=str(home), TMPDIR=str(home))
    folder = shutil.copytree(manual.ROOT / "recipes/examples", home / "recipes/examples")
    if re.search("```|~~~", manual.prose(page)):
        yield f"{page}: a fence is not closed, or not made of three backticks"
    examples = manual.examples(page)
    for index, example in enumerate(examples):
        try:
            exercise(example, examples[index + 1:], home if page.name == "README.md" else folder)
        except Failure as failure:
            yield f"{page}:{example.line}: {failure}"


# A page's CMake project is compiled as this one was.
os.environ["CC"] = re.search(r"(?m)^CMAKE_C_COMPILER:\w+=(.*)",
                             (BUILD / "CMakeCache.txt").read_text())[1]
failures = []
for page in map(Path, sys.argv[2:] or manual.PAGES):
    with tempfile.TemporaryDirectory() as home:
        failures += follow(page, Path(home))
sys.exit("\n".join(failures) or None)
