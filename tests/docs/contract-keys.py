# RUN: %python %s
"""The page on checks names every key of a contract, every feature and every trigger."""

import re

import manual

page = (manual.ROOT / "docs/checks.md").read_text()
for source, pattern in [("core/registry/Contract.cpp", r'(?m)^ {4}\{"([a-z-]+)", "'),
                        ("core/ir/Features.cpp", r'"(\w+\.<[a-z-]+>)"'),
                        ("core/check/Triggers.cpp", r'(?m)^ {4}\{"([a-z-]+)", ')]:
    names = re.findall(pattern, (manual.ROOT / source).read_text())
    assert names, f"{source} holds no names"
    missing = [name for name in names if f"`{name}`" not in page]
    assert not missing, f"docs/checks.md lacks {missing}"
