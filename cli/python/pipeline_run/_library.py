"""Loads a shared library, and calls the functions that its manifest describes."""

from __future__ import annotations

import ctypes
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._arguments import Call, make_argument
from ._program import Error, Report
from ._results import make_result

MANIFEST_VERSION = 1


class Function:
    """A compiled function. It returns None, its one result, or a tuple of them."""

    def __init__(self, library: ctypes.CDLL, description: Mapping[str, Any]) -> None:
        self.__name__: str = description["name"]
        self._arguments = [make_argument(argument, f"argument {i} of {self.__name__}")
                           for i, argument in enumerate(description["arguments"])]
        self._results = [make_result(result) for result in description["results"]]
        self._packers = [argument.pack for argument in self._arguments]
        self._readers = []
        size = 0
        for result in self._results:
            self._readers.append((result.read, size))
            size += result.size
        self._result_words = ctypes.c_char * size
        # ctypes releases the GIL around each call of a CDLL's function.
        self._code = library[f"pipeline_run.call.{self.__name__}"]
        self._code.restype = None

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != len(self._packers):
            raise TypeError(f"{self._describe()} takes {len(self._packers)} "
                            f"argument{'s' * (len(self._packers) != 1)}, not {len(arguments)}")
        call = Call()
        packed = b"".join([pack(value, call) for pack, value in zip(self._packers, arguments)])
        words = self._result_words()
        self._code(packed, words)
        allocations: set[int] = set()
        results = [read(words, offset, allocations) for read, offset in self._readers]
        for write_back in call.write_backs:
            write_back()
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def __repr__(self) -> str:
        return f"<compiled function {self._describe()}>"

    def _describe(self) -> str:
        arguments = ", ".join(str(argument.type) for argument in self._arguments)
        results = ", ".join(str(result.type) for result in self._results)
        return f"{self.__name__}({arguments}) -> ({results})"


class Library:
    """The public functions of a module: `library.NAME`, or `library["NAME"]` for any name."""

    def __init__(self, code: bytes, report: Report | None,
                 shared_libs: Sequence[str | os.PathLike[str]]) -> None:
        # Of the run that compiled it, unless it came from `load`.
        self.report = report
        self._code = code
        self._library = _open(code, shared_libs)
        self._descriptions = _read_manifest(self._library)
        self._functions: dict[str, Function] = {}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the shared library, for `load` or for C."""
        # A process that has the old file mapped must go on seeing it.
        with tempfile.TemporaryDirectory(dir=Path(path).parent) as folder:
            Path(folder, "code.so").write_bytes(self._code)
            os.replace(Path(folder, "code.so"), path)

    def __getitem__(self, name: str) -> Function:
        if name not in self._descriptions:
            raise KeyError(self._describe_absence(name))
        if name not in self._functions:
            description = self._descriptions[name]
            try:
                if "obstacle" in description:
                    raise Error(description["obstacle"])
                self._functions[name] = Function(self._library, description)
            except Error as error:
                raise Error(f"cannot call {name}: {error}") from None
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        if name not in vars(self).get("_descriptions", ()):
            raise AttributeError(self._describe_absence(name))
        # From now on, it is found without this method.
        function = vars(self)[name] = self[name]
        return function

    def __iter__(self) -> Iterator[str]:
        return iter(self._descriptions)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return f"<compiled library of {', '.join(self) or 'no functions'}>"

    def _describe_absence(self, name: str) -> str:
        known = ", ".join(vars(self).get("_descriptions", ())) or "none"
        return f"there is no public function {name!r}; the library has {known}"


def _open(code: bytes, shared_libs: Sequence[str | os.PathLike[str]]) -> ctypes.CDLL:
    # The loader answers a path that it has seen with the old code, so each load has its own.
    with tempfile.TemporaryDirectory(prefix="pipeline-run-") as folder:
        path = Path(folder, "code.so")
        path.write_bytes(code)
        try:
            for other in shared_libs:
                ctypes.CDLL(os.path.abspath(other) if os.path.exists(other) else os.fspath(other),
                            mode=ctypes.RTLD_GLOBAL)
            return ctypes.CDLL(str(path))
        except OSError as error:
            problem = str(error).replace(f"{path}: ", "")
            if "undefined symbol" in problem:
                problem += "; name the library that defines it in shared_libs"
            raise Error(f"cannot load the library: {problem}") from None


def _read_manifest(library: ctypes.CDLL) -> dict[str, Any]:
    try:
        start = ctypes.c_char.in_dll(library, "pipeline_run_manifest")
    except ValueError:
        raise Error("the library has no manifest; make it with --emit shared") from None
    manifest = json.loads(ctypes.string_at(ctypes.addressof(start)))
    if manifest["version"] > MANIFEST_VERSION:
        raise Error(f"the library's manifest has version {manifest['version']}, and this package "
                    f"reads up to {MANIFEST_VERSION}; upgrade the package")
    return {function["name"]: function for function in manifest["functions"]}
