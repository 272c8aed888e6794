"""Reads the manual's pages and the examples in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) (\S+\.(?:yaml|mlir))\n")


class Example(NamedTuple):
    place: str
    language: str
    text: str


def examples(page: Path) -> list[Example]:
    text = page.read_text(encoding="utf-8")
    found = []
    for fence in FENCE.finditer(text):
        indent, language, body = fence.groups()
        line = text.count("\n", 0, fence.start()) + 1
        found.append(Example(f"{page}:{line}", language, re.sub(f"(?m)^{indent}", "", body)))
    return found


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def save_files(page: Path, folder: Path) -> None:
    """Saves each example whose first line is a comment with a file's name."""
    for example in examples(page):
        if name := FILE_NAME.match(example.text):
            (folder / name[1]).write_text(example.text, encoding="utf-8")
