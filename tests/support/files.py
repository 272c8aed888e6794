"""Finds the inputs of a test."""

from pathlib import Path


def matches(folder: Path, pattern: str) -> list[Path]:
    """The files that a glob matches, sorted. A loop over none would test nothing."""
    paths = sorted(folder.glob(pattern))
    if not paths:
        raise FileNotFoundError(f"no file matches {folder / pattern}")
    return paths
