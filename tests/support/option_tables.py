"""Fills the option tables in docs/ from the passes' TableGen, or checks that they are fresh.

A table stands between the lines `<!-- options: PASS -->` and `<!-- end -->`.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from files import matches

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^(<!-- options: (\S+) -->\n).*?^(<!-- end -->)$", re.MULTILINE | re.DOTALL)
ENUM_VALUE = re.compile(r'clEnumValN\(\s*([\w:]+),\s*"([^"]*)",\s*"([^"]*)"\)')
TYPE_NAMES = {"bool": "boolean", "std::string": "string", "int": "integer", "int64_t": "integer",
              "unsigned": "integer", "uint64_t": "integer", "double": "number"}

Record = dict[str, Any]


def read_options() -> dict[str, list[Record]]:
    """The option records of each of the project's passes, by the pass's name."""
    tblgen = shutil.which("llvm-tblgen-22") or shutil.which("llvm-tblgen")
    if not tblgen:
        sys.exit("error: llvm-tblgen is not on the path; add the bin folder of LLVM 22")
    include = Path(tblgen).resolve().parents[1] / "include"
    options = {}
    for source in matches(ROOT, "passes/**/Passes.td"):
        records = json.loads(subprocess.check_output(
            [tblgen, "--dump-json", "-I", include, "-I", ROOT, source]))
        for name in records["!instanceof"]["PassBase"]:
            options[records[name]["argument"]] = [
                records[option["def"]] for option in records[name]["options"]]
    return options


def row(option: Record) -> str:
    default, meaning = option["defaultValue"].strip('"'), option["description"]
    choices = ENUM_VALUE.findall(option["additionalOptFlags"])
    for enumerator, name, help_text in choices:
        meaning += f"<br>`{name}`: {help_text}"
        if enumerator == default:
            default = name
    kind = "choice" if choices else TYPE_NAMES[option["type"]]
    if "ListOption" in option["!superclasses"]:
        kind = f"list of {kind}s"
    cells = [f"`{option['argument']}`", kind, f"`{default}`" if default else "", meaning]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def fill(page: Path, options: dict[str, list[Record]]) -> str:
    def table(block: re.Match[str]) -> str:
        start, name, end = block.groups()
        if not options.get(name):
            sys.exit(f"{page}: error: there is no pass '{name}' with options")
        return (f"{start}| Option | Type | Default | Meaning |\n|---|---|---|---|\n"
                f"{''.join(map(row, options[name]))}{end}")

    return BLOCK.sub(table, page.read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the stale tables")
    parser.add_argument("pages", nargs="*", type=Path, help="by default, all of docs/")
    flags = parser.parse_args()

    options = read_options()
    errors = []
    for page in flags.pages or matches(ROOT, "docs/*.md"):
        fresh = fill(page, options)
        if fresh == page.read_text(encoding="utf-8"):
            continue
        if flags.write:
            page.write_text(fresh, encoding="utf-8")
        else:
            errors.append(f"{page}: error: an option table is stale; run `./dev docs`")
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
