# RUN: %python %s
"""Values of every supported type cross into compiled code and back."""

import math

import numpy as np

from driver import execute

rng = np.random.default_rng(1)


def sample(dtype, shape):
    values = rng.uniform(-100, 100, shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * rng.uniform(-1, 1, shape)
    if np.issubdtype(dtype, np.unsignedinteger):
        values = np.abs(values) + 100
    return np.asarray(values > 0 if dtype is np.bool_ else values).astype(dtype)


def check_identity(types, arguments):
    names = ", ".join(f"%a{i}" for i in range(len(types)))
    parameters = ", ".join(f"%a{i}: {type}" for i, type in enumerate(types))
    listed = ", ".join(types)
    call = execute(f"func.func @main({parameters}) -> ({listed}) {{ return {names} : {listed} }}",
                   "cleanup", args=arguments)
    assert call.leaked_bytes == 0 and not call.written_args
    for type, given, returned in zip(types, arguments, call.results, strict=True):
        assert returned.dtype == given.dtype.newbyteorder("="), type
        assert returned.shape == given.shape and np.array_equal(returned, given), type


ELEMENTS = {"f16": np.float16, "f32": np.float32, "f64": np.float64, "i1": np.bool_,
            "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64, "ui8": np.uint8,
            "si32": np.int32, "index": np.int64, "complex<f32>": np.complex64,
            "complex<f64>": np.complex128}
for pattern, shape in [("{}", ()), ("tensor<{}>", ()), ("tensor<2x?x{}>", (2, 3)),
                       ("memref<?x{}>", (5,))]:
    check_identity([pattern.format(name) for name in ELEMENTS],
                   [sample(dtype, shape) for dtype in ELEMENTS.values()])

matrix = sample(np.float32, (2, 3))
check_identity(["memref<2x3xf32, strided<[1, 4], offset: 5>>", "memref<2x3xf32, strided<[-3, 1]>>",
                "memref<?x?xf32, strided<[?, 2], offset: ?>>", "memref<*xf32>"], [matrix] * 4)
check_identity(["tensor<3x2xf32>", "tensor<2x3xf32>", "tensor<0x3xf32>"],
               [matrix.T, matrix.astype(">f4"), matrix[:0]])

# A strided result, and a copy between layouts, which calls `memrefCopy`.
call = execute("""
!view = memref<2x2xf32, strided<[3, 2]>>
func.func @main(%m: memref<2x3xf32>, %out: memref<2x2xf32>) -> !view {
  %view = memref.subview %m[0, 0] [2, 2] [1, 2] : memref<2x3xf32> to !view
  memref.copy %view, %out : !view to memref<2x2xf32>
  return %view : !view
}""", args=[matrix, np.zeros((2, 2), np.float32)])
assert np.array_equal(call.results[0], matrix[:, ::2])
assert list(call.written_args) == [1] and np.array_equal(call.written_args[1], matrix[:, ::2])

# Narrow floats and math functions need helpers from outside the module.
call = execute("""
func.func @main(%x: f64, %b: bf16) -> (f16, bf16, bf16, f64) {
  %half = arith.truncf %x : f64 to f16
  %brain = arith.truncf %x : f64 to bf16
  %square = arith.mulf %b, %b : bf16
  %sine = math.sin %x : f64
  return %half, %brain, %square, %sine : f16, bf16, bf16, f64
}""", args=[0.1, 1.0859375])
assert call.results == [np.float16(0.1), 0.10009765625, 1.1796875, math.sin(0.1)], call.results
