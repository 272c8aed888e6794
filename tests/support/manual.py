"""Reads the manual's pages and the examples in them."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from files import matches

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *matches(ROOT, "docs/*.md")]
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) ([\w-]+\.\w+)\n")


class Example(NamedTuple):
    """A fenced block."""

    line: int
    language: str
    # The KEY=VALUE words after the language, which a rendered page does not show.
    tags: dict[str, str]
    # From a first line that is a comment with a file's name.
    name: str
    text: str


def examples(page: Path) -> list[Example]:
    text = page.read_text(encoding="utf-8")
    found = []
    for fence in FENCE.finditer(text):
        indent, language, words, body = fence.groups()
        body = re.sub(f"(?m)^{indent}", "", body)
        tags = dict(word.partition("=")[::2] for word in shlex.split(words))
        name = FILE_NAME.match(body)
        line = text.count("\n", 0, fence.start()) + 1
        found.append(Example(line, language, tags, name[1] if name else "", body))
    return found


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))
