"""The types in a library's manifest, in NumPy's terms."""

from __future__ import annotations

import importlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._program import Error

# A packed call gives each number or pointer this many bytes.
WORD = 8

_DTYPES = {"i1": "bool", "index": "int64", "f16": "float16", "f32": "float32", "f64": "float64",
           "complex<f32>": "complex64", "complex<f64>": "complex128"}


def find_dtype(element: str) -> np.dtype[Any]:
    if element in _DTYPES:
        return np.dtype(_DTYPES[element])
    if integer := re.fullmatch(r"s?(u?)i(8|16|32|64)", element):
        return np.dtype(f"{integer[1]}int{integer[2]}")
    if element != "bf16":
        raise Error(f"NumPy has no type for {element}")
    try:
        return np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ModuleNotFoundError:
        raise Error("NumPy has a type for bf16 only with the package ml_dtypes") from None


def describe_array(dtype: np.dtype[Any], shape: Sequence[int | None]) -> str:
    return f"{dtype}[{', '.join('?' if size is None else str(size) for size in shape)}]"


def find_row_major_strides(shape: Sequence[int]) -> list[int]:
    strides = [1] * len(shape)
    for i in range(len(shape) - 1, 0, -1):
        strides[i - 1] = strides[i] * shape[i]
    return strides


class Type:
    """A number or an array. None stands for what only the running program knows."""

    def __init__(self, description: Mapping[str, Any]) -> None:
        self.dtype = find_dtype(description["element"])
        self.is_array = "shape" in description
        self.shape: tuple[int | None, ...] = tuple(description.get("shape", ()))
        # In elements. Without strides, the array is row-major.
        self.strides: list[int | None] | None = description.get("strides")
        self.offset: int = description.get("offset") or 0

    def __str__(self) -> str:
        return describe_array(self.dtype, self.shape) if self.is_array else str(self.dtype)
