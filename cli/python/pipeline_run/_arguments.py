"""Checks the arguments of a call, and packs them into words.

An array crosses as a descriptor: the allocation, the data, an offset, the sizes and the strides.
The allocation is always null. That tells a result which is an argument from one that has to be
freed, and makes it harmless if the function frees an argument.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._types import WORD, Type, describe_array, find_row_major_strides

_POINTERS = struct.Struct("=qq")
_NO_BYTES = ctypes.c_char * 0
# A Python number can stand for its own kind, and for those after it.
_KINDS = "bifc"
_EXTENSION_DTYPE = 2


class Call:
    """What has to last until the function has returned."""

    __slots__ = ("arrays", "write_backs")

    def __init__(self) -> None:
        self.arrays: list[NDArray[Any]] = []
        self.write_backs: list[Callable[[], None]] = []


def _rank_kind(dtype: np.dtype[Any]) -> int:
    return _KINDS.find("f" if dtype.name == "bfloat16" else dtype.kind.replace("u", "i"))


class Argument:
    def __init__(self, type: Type, label: str) -> None:
        self.type = type
        self.label = label

    def pack(self, value: Any, call: Call) -> bytes:
        raise NotImplementedError

    def convert_numbers(self, value: Any) -> NDArray[Any]:
        """Numbers, or lists of them, take the argument's type unless that changes their kind."""
        dtype = self.type.dtype
        try:
            given = np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{self.label} must be {self.type}: {error}") from None
        if given.size and not 0 <= _rank_kind(given.dtype) <= _rank_kind(dtype):
            what = repr(value) if given.ndim == 0 else describe_array(given.dtype, given.shape)
            raise TypeError(f"{self.label} must be {self.type}, not {what}")
        converted = given.astype(dtype)
        if dtype.kind in "iu" and converted.tolist() != given.tolist():
            raise ValueError(f"{self.label} must be {self.type}, which cannot hold {value!r}")
        return converted


class Number(Argument):
    def __init__(self, type: Type, label: str) -> None:
        super().__init__(type, label)
        dtype = type.dtype
        # The usual cases need no array.
        self._usual = {int: dtype.kind in "iuf", float: dtype.kind == "f"}
        code = {"l": "q", "L": "Q"}.get(dtype.char, dtype.char) if dtype.kind in "iuf" else "x"
        self._word = struct.Struct(f"={code}{max(WORD - dtype.itemsize, 0)}x")

    def pack(self, value: Any, call: Call) -> bytes:
        if self._usual.get(type(value)):
            try:
                return self._word.pack(value)
            except (struct.error, OverflowError):
                pass
        number = self.convert_numbers(value)
        if number.ndim:
            raise ValueError(f"{self.label} must be {self.type}, not an array of shape "
                             f"{number.shape}")
        parts = (number.real, number.imag) if number.dtype.kind == "c" else (number,)
        return b"".join(part.tobytes().ljust(WORD, b"\0") for part in parts)


class Array(Argument):
    def __init__(self, type: Type, label: str, access: str) -> None:
        super().__init__(type, label)
        self._access = access
        self._geometry = struct.Struct(f"={1 + 2 * len(type.shape)}q")
        self._offset_bytes = type.offset * type.dtype.itemsize
        # The last shape that fitted, and the rest of the descriptor of a row-major array of that
        # shape. Threads share it, so it is replaced as a whole.
        self._known: tuple[tuple[int, ...] | None, bytes | None] = (None, None)

    def pack(self, value: Any, call: Call) -> bytes:
        if type(value) is not np.ndarray or value.dtype is not self.type.dtype:
            value = self._convert(value)
            call.arrays.append(value)
        shape, geometry = self._known
        if value.shape != shape:
            shape, geometry = self._known = value.shape, self._check_shape(value)

        flags = value.flags
        if geometry and flags.c_contiguous and flags.aligned and value.dtype.isnative:
            is_writable = flags.writeable and self._access != "clobber"
            # Several times as fast as the array interface, but only for NumPy's own dtypes.
            if is_writable and value.dtype.isbuiltin != _EXTENSION_DTYPE:
                address = ctypes.addressof(_NO_BYTES.from_buffer(value))
                return _POINTERS.pack(0, address - self._offset_bytes) + geometry
            if is_writable or self._access == "read":
                return self._pack_pointers(value) + geometry
        return self._pack_copy(value, call)

    def _pack_pointers(self, array: NDArray[Any]) -> bytes:
        return _POINTERS.pack(0, array.__array_interface__["data"][0] - self._offset_bytes)

    def _convert(self, value: Any) -> NDArray[Any]:
        if not hasattr(value, "__array__") or isinstance(value, np.generic):
            numbers = self.convert_numbers(value)
            # The caller would never see a write to it.
            numbers.flags.writeable = False
            return numbers
        if isinstance(value, np.ma.MaskedArray):
            raise TypeError(f"{self.label} is a masked array, whose mask would be ignored")
        array = np.asarray(value)
        if array.dtype.newbyteorder("=") != self.type.dtype:
            raise TypeError(f"{self.label} must be {self.type}, not "
                            f"{describe_array(array.dtype, array.shape)}")
        return array

    def _check_shape(self, array: NDArray[Any]) -> bytes | None:
        """Returns the offset, sizes and strides, unless the type rules out a row-major array."""
        wanted = self.type.shape
        if len(wanted) != array.ndim or any(
                size not in (None, given) for size, given in zip(wanted, array.shape)):
            fault = "shape" if len(wanted) == array.ndim else "rank"
            raise ValueError(f"{self.label} has the wrong {fault}: it must be {self.type}, not "
                             f"{describe_array(array.dtype, array.shape)}")
        strides = find_row_major_strides(array.shape)
        if any(fixed not in (None, own) for fixed, own in zip(self.type.strides or (), strides)):
            return None
        return self._geometry.pack(self.type.offset, *array.shape, *strides)

    def _choose_strides(self, shape: Sequence[int]) -> list[int]:
        """Keeps what the type fixes, and puts each other stride beyond all that reaches."""
        if self.type.strides is None:
            return find_row_major_strides(shape)
        strides = [stride or 0 for stride in self.type.strides]
        for i in reversed(range(len(shape))):
            if self.type.strides[i] is None:
                strides[i] = 1 + sum(abs(step) * max(n - 1, 0) for step, n in zip(strides, shape))
        return strides

    def _pack_copy(self, array: NDArray[Any], call: Call) -> bytes:
        dtype, strides = self.type.dtype, self._choose_strides(array.shape)
        reaches = [stride * max(size - 1, 0) for stride, size in zip(strides, array.shape)]
        memory = np.empty((1 + sum(abs(reach) for reach in reaches)) * dtype.itemsize, np.uint8)
        below = -sum(reach for reach in reaches if reach < 0)
        copy: NDArray[Any] = np.ndarray(array.shape, dtype, memory.data, below * dtype.itemsize,
                                        [stride * dtype.itemsize for stride in strides])
        copy[...] = array
        call.arrays.append(copy)
        if self._access == "write":
            before = copy.tobytes()
            call.write_backs.append(lambda: self._write_back(copy, before, array))
        return self._pack_pointers(copy) + self._geometry.pack(
            self.type.offset, *array.shape, *strides)

    def _write_back(self, copy: NDArray[Any], before: bytes, array: NDArray[Any]) -> None:
        if copy.tobytes() == before:
            return
        if not array.flags.writeable:
            raise ValueError(f"{self.label} must be a writable array: the function writes to it")
        array[...] = copy


def make_argument(description: Mapping[str, Any], label: str) -> Argument:
    type = Type(description)
    return Array(type, label, description["access"]) if type.is_array else Number(type, label)
