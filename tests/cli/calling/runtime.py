# RUN: %python %s %t
"""Objects need nothing of the compiler's run time, and what stands in for it is exact."""

import ctypes
import platform
import subprocess
import sys
from fractions import Fraction

import numpy as np

OPS = {
    "half_of_float": ("f32", "f16", "arith.truncf %x : f32 to f16"),
    "half_of_double": ("f64", "f16", "arith.truncf %x : f64 to f16"),
    "float_of_half": ("f16", "f32", "arith.extf %x : f16 to f32"),
    "bfloat_of_float": ("f32", "bf16", "arith.truncf %x : f32 to bf16"),
    "bfloat_of_double": ("f64", "bf16", "arith.truncf %x : f64 to bf16"),
    "quotient": ("i128", "i128", "arith.divsi %x, %next : i128"),
    "remainder": ("i128", "i128", "arith.remui %x, %next : i128"),
    "double_of_wide": ("i128", "f64", "arith.sitofp %x : i128 to f64"),
    "float_of_unsigned": ("i128", "f32", "arith.uitofp %x : i128 to f32"),
    "wide_of_double": ("f64", "i128", "arith.fptosi %x : f64 to i128"),
    "wide_of_half": ("f16", "i128", "arith.fptosi %x : f16 to i128"),
    "power": ("f64", "f64", "math.fpowi %x, %exponent : f64, i32"),
}
FUNCTION = """
func.func @{0}(%in: !llvm.ptr, %out: !llvm.ptr, %exponent: i32) {{
  %x = llvm.load %in {{alignment = 1}} : !llvm.ptr -> {1}
  %after = llvm.getelementptr %in[1] : (!llvm.ptr) -> !llvm.ptr, {1}
  %next = llvm.load %after {{alignment = 1}} : !llvm.ptr -> {1}
  %y = {3}
  llvm.store %y, %out {{alignment = 1}} : {2}, !llvm.ptr
  return
}}"""
stem = sys.argv[1]
source = "".join(FUNCTION.format(name, *op) for name, op in OPS.items())


def compile_for(*flags):
    subprocess.run(["pipeline-run", "llvm", "-", "--emit", "object", "-o", stem + ".o", *flags],
                   input=source, text=True, check=True)
    undefined = subprocess.check_output(["llvm-nm", "-uj", stem + ".o"], text=True).split()
    assert not undefined, (flags, undefined)


compile_for("--triple", "aarch64-linux-gnu")
compile_for("--triple", "riscv64-linux-gnu")
compile_for(*["--cpu", "x86-64"] if platform.machine() == "x86_64" else [])
subprocess.run(["cc", "-shared", "-nostdlib", stem + ".o", "-o", stem + ".so"], check=True)
library = ctypes.CDLL(stem + ".so")


def call(name, data, exponent=0):
    out = ctypes.create_string_buffer(16)
    getattr(library, name)(data + bytes(16), out, exponent)
    return out.raw


def convert(name, values, dtype):
    return np.array([np.frombuffer(call(name, value.tobytes()), dtype)[0] for value in values])


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected)
    assert (np.signbit(found) == np.signbit(expected))[~np.isnan(expected)].all()


def around_ties(lower, upper, dtype):
    """The midpoints between neighbours, and the numbers just beside those."""
    ties = (lower.astype(dtype) / 2 + upper.astype(dtype) / 2)
    return np.nextafter(ties, dtype(0)), ties, np.nextafter(ties, ties * 2)


np.seterr(all="ignore")
bits = np.array([*range(0, 1 << 16, 61), 0x3FF, 0x400, 0x7BFE, 0x7BFF, 0x7C00, 0x8000, 0xFC00],
                np.uint16)
halves = bits.view(np.float16)
assert_same(convert("float_of_half", halves, np.float32), halves.astype(np.float32))
for name, dtype in [("half_of_float", np.float32), ("half_of_double", np.float64)]:
    edges = np.array([65519.99, 65520, 1e30, -1e300, 1e-300, np.nan], dtype)
    values = np.concatenate([*around_ties(halves, (bits + 1).view(np.float16), dtype), edges])
    assert_same(convert(name, values, np.float16), values.astype(np.float16))

bits = bits[bits & 0x7FFF < 0x7F7F]
lower, upper = ((b.astype(np.uint32) << 16).view(np.float32) for b in (bits, bits + 1))
for name, dtype in [("bfloat_of_float", np.float32), ("bfloat_of_double", np.float64)]:
    rounded = bits, bits + bits % 2, bits + 1
    for values, expected in zip(around_ties(lower, upper, dtype), rounded):
        np.testing.assert_array_equal(convert(name, values, np.uint16), expected)


def wide(*numbers):
    return b"".join((number % 2**128).to_bytes(16, "little") for number in numbers)


for a in (0, 7, -7, 3**70, -3**70, 2**127 - 1, -2**127, 2**100 + 2**47, 2**100 + 2**47 + 1):
    for b in (3, -5, 7**30):
        assert call("quotient", wide(a, b)) == wide(int(Fraction(a, b)))
        assert call("remainder", wide(a, b)) == wide(a % 2**128 % (b % 2**128))
    assert np.frombuffer(call("double_of_wide", wide(a)))[0] == float(a)
    single = np.frombuffer(call("float_of_unsigned", wide(a)), np.float32)[0]
    assert single == np.float32(float(a % 2**128))
for x in (0.0, -0.75, 2.5, -1e30, 1.5e38):
    assert call("wide_of_double", np.float64(x).tobytes()) == wide(int(x))
assert call("wide_of_half", np.float16(-1000.5).tobytes()) == wide(-1000)
for exponent in (0, 1, 5, -3, -2**31):
    assert np.frombuffer(call("power", np.float64(-2).tobytes(), exponent))[0] == (-2.0)**exponent
