"""Reads the results of a call from its words. An array adopts its buffer, and frees it."""

from __future__ import annotations

import ctypes
import struct
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._types import WORD, Type

# The allocation in a descriptor of an argument, and in MLIR's descriptor of a global.
_NOT_ALLOCATED = (0, 0xdeadbeef)

# Too short a call to be worth releasing the GIL.
_free = ctypes.PyDLL(None).free
_free.argtypes = [ctypes.c_void_p]
_free.restype = None


class _Memory(ctypes.Array[ctypes.c_char]):
    """All that follows an address. ctypes would keep a type for each exact size for ever."""

    _type_ = ctypes.c_char
    _length_ = sys.maxsize // 2


class _Allocation(_Memory):
    """The base of a result. It frees itself with the last view of it."""

    def __del__(self, free: Any = _free) -> None:
        free(self)


class Result:
    def __init__(self, type: Type, words: int) -> None:
        self.type = type
        self.size = words * WORD

    def read(self, words: Any, start: int, allocations: set[int]) -> Any:
        """`allocations` are those that earlier results of this call have adopted."""
        raise NotImplementedError


class Number(Result):
    def __init__(self, type: Type) -> None:
        super().__init__(type, 2 if type.dtype.kind == "c" else 1)

    def read(self, words: Any, start: int, allocations: set[int]) -> Any:
        dtype = self.type.dtype
        if dtype.kind == "b":
            return np.bool_(words[start] != b"\0")
        if dtype.kind == "c":
            parts = [words[i:i + dtype.itemsize // 2] for i in (start, start + WORD)]
            return np.frombuffer(b"".join(parts), dtype)[0]
        return np.frombuffer(words, dtype, 1, start)[0]


class Array(Result):
    def __init__(self, type: Type) -> None:
        self._rank = len(type.shape)
        super().__init__(type, 3 + 2 * self._rank)
        self._descriptor = struct.Struct(f"={self.size // WORD}q")

    def read(self, words: Any, start: int, allocations: set[int]) -> NDArray[Any]:
        fields = self._descriptor.unpack_from(words, start)
        allocation, dtype = fields[0], self.type.dtype
        first = fields[1] + fields[2] * dtype.itemsize
        shape = fields[3:3 + self._rank]
        strides = None if self.type.strides is None else [
            stride * dtype.itemsize for stride in fields[3 + self._rank:]]

        if allocation not in _NOT_ALLOCATED and allocation not in allocations:
            allocations.add(allocation)
            owner: Any = _Allocation.from_address(allocation)
            return np.ndarray(shape, dtype, owner, first - allocation, strides)
        if 0 in shape:
            return np.empty(shape, dtype)
        # The buffer is an argument's, a global's or an earlier result's. Negative strides reach
        # below the first element.
        below = -sum(min(stride * (size - 1), 0) for stride, size in zip(strides or (), shape))
        borrowed: Any = _Memory.from_address(first - below)
        return np.ndarray(shape, dtype, borrowed, below, strides).copy()


def make_result(description: Mapping[str, Any]) -> Result:
    type = Type(description)
    return Array(type) if type.is_array else Number(type)
