# RUN: %python %s
"""TOSA's ops give what its specification says on edge values, through `llvm` and `cpu`."""

import numpy as np

import driver

inf, nan, LOW, HIGH = np.inf, np.nan, -2 ** 31, 2 ** 31 - 1
ELEMENTS = {"float32": "f32", "float16": "f16", "int32": "i32", "int16": "i16", "int8": "i8",
            "bool": "i1"}
faults = []
np.seterr(all="ignore")


def f32(*values):
    return np.array(values, np.float32)


def i32(*values):
    return np.array(values, np.int32)


def i8(*values):
    return np.array(values, np.int8)


def type_of(array):
    return f"tensor<{''.join(f'{n}x' for n in array.shape)}{ELEMENTS[array.dtype.name]}>"


class Constant:
    """An operand that is no argument: a tensor, or with a list a shape."""

    def __init__(self, value):
        self.value = value

    def define(self, name):
        if isinstance(self.value, list):
            type, size = f"!tosa.shape<{len(self.value)}>", len(self.value)
            return type, (f"{name} = tosa.const_shape {{values = dense<{self.value}> : "
                          f"tensor<{size}xindex>}} : () -> {type}")
        type = type_of(self.value)
        return type, (f'{name} = "tosa.const"() <{{values = dense<{self.value.tolist()}> : '
                      f"{type}}}> : () -> {type}")


def check(op, operands, expected, attributes=""):
    names, types, lines, arrays = [f"%v{i}" for i in range(len(operands))], [], [], {}
    for name, operand in zip(names, operands):
        if isinstance(operand, Constant):
            type, line = operand.define(name)
            lines.append(line)
        else:
            type, arrays[name] = type_of(operand), operand
        types.append(type)
    result = type_of(expected)
    text = "\n".join([
        f"func.func @main({', '.join(f'{n}: {type_of(a)}' for n, a in arrays.items())}) -> "
        f"{result} {{", *lines,
        f"%r = tosa.{op} {', '.join(names)} {{{attributes}}} : ({', '.join(types)}) -> {result}",
        f"return %r : {result} }}"])
    for recipe in "llvm", "cpu":
        try:
            [actual] = driver.execute(text, recipe, args=list(arrays.values()), timeout=20).results
            np.testing.assert_allclose(actual, expected, rtol=1e-6 * (expected.dtype.kind == "f"))
        except (driver.Failure, AssertionError) as fault:
            faults.append(f"{op} {attributes} through {recipe}: {fault}")
            return


EDGES = f32(-inf, -100, -2.5, -0.5, 0, 1e-20, 0.5, 1.5, 100, inf, nan)
OTHERS = np.roll(EDGES, 3)
for op, function in [("abs", np.abs), ("ceil", np.ceil), ("floor", np.floor), ("tanh", np.tanh),
                     ("log", np.log), ("reciprocal", np.reciprocal),
                     ("rsqrt", lambda x: 1 / np.sqrt(x))]:
    check(op, [EDGES], function(EDGES))
check("sigmoid", [f32(-inf, -200, 0, 200, inf, nan)], f32(0, 0, 0.5, 1, 1, nan))
for op, propagating, ignoring in ("maximum", np.maximum, np.fmax), ("minimum", np.minimum, np.fmin):
    check(op, [EDGES, OTHERS], propagating(EDGES, OTHERS))
    check(op, [EDGES, OTHERS], ignoring(EDGES, OTHERS), "nan_mode = IGNORE")
    rows = f32([1, nan, 2], [nan, nan, nan], [-inf, -inf, -inf], [inf, inf, inf], [nan, -inf, nan])
    check(f"reduce_{op[:3]}", [rows], propagating.reduce(rows, 1, keepdims=True), "axis = 1 : i32")
    check(f"reduce_{op[:3]}", [rows], ignoring.reduce(rows, 1, keepdims=True),
          "axis = 1 : i32, nan_mode = IGNORE")
for op, function in [("equal", np.equal), ("greater", np.greater),
                     ("greater_equal", np.greater_equal)]:
    check(op, [EDGES, EDGES[::-1].copy()], function(EDGES, EDGES[::-1]))
BOUNDS = "min_val = -1.0 : f32, max_val = 1.0 : f32"
check("clamp", [EDGES], np.clip(EDGES, -1, 1), BOUNDS)
check("clamp", [EDGES], np.fmin(np.fmax(EDGES, -1), 1), BOUNDS + ", nan_mode = IGNORE")
check("clamp", [i8(-128, 0, 127)], i8(-100, 0, 127), "min_val = -100 : i8, max_val = 127 : i8")
check("argmax", [f32([1, 3, 3], [1, nan, 5], [nan, 1, nan], [-inf, -inf, -inf])], i32(1, 1, 0, 0),
      "axis = 1 : i32")
check("argmax", [f32([1, nan, 5], [nan, -inf, 1], [nan, nan, nan])], i32(2, 2, 0),
      "axis = 1 : i32, nan_mode = IGNORE")
check("argmax", [i8([-128, -128], [-128, -127])], i32(0, 1), "axis = 1 : i32")

check("cast", [f32(-inf, -3e9, -2.5, -0.5, 1.5, 2147483520, 2 ** 31, inf)],
      i32(LOW, LOW, -2, 0, 2, 2147483520, HIGH, HIGH))
check("cast", [f32(-inf, -128.5, 126.5, 127.5, inf)], i8(-128, -128, 126, 127, 127))
check("cast", [np.float16([-inf, -65504, 2.5, 65504, inf])], i32(LOW, -65504, 2, 65504, HIGH))
check("cast", [np.float16([-inf, -40000, 32752, 32768, inf])],
      np.int16([-32768, -32768, 32752, 32767, 32767]))
check("cast", [i32(256, 0, -1)], np.array([True, False, True]))
check("cast", [np.array([True, False])], i8(1, 0))
check("cast", [i32(300, -129)], i8(44, 127))
check("intdiv", [i32(-7, 7, LOW), i32(2, -2, 3)], i32(-3, -3, -715827882))
check("clz", [i32(0, 1, -1)], i32(32, 31, 0))
check("abs", [i32(-HIGH, 3)], i32(HIGH, 3))
check("arithmetic_right_shift", [i32(-5, 5, 7, HIGH, -1), i32(1, 1, 0, 31, 31)],
      i32(-2, 3, 7, 1, 0), "round = true")
check("logical_right_shift", [i8(-1, -128), i8(1, 7)], i8(127, 1))
check("mul", [i8(-128, 127), i8(-128, -128), Constant(i8(0))], i32(16384, -16256))
check("mul", [i32(HIGH, -3, 3), i32(HIGH, 1, 1), Constant(i8(31))], i32(HIGH - 1, 0, 0))
check("mul", [i32(-3, 3, 2 ** 30), i32(1, 1, 3), Constant(i8(1))], i32(-1, 2, 3 * 2 ** 29))
check("negate", [i8(-128, 127, 0), Constant(i8(0)), Constant(i8(0))], i8(127, -127, 0))
check("negate", [i8(-128, 127, 0), Constant(i8(100)), Constant(i8(-100))], i8(127, -127, 0))
check("table", [i8(-128, 0, 127), np.arange(256).astype(np.int8)], i8(0, -128, -1))
check("table", [np.int16([-32768, 0, 64, 32767]), np.arange(513, dtype=np.int16) * 60],
      i32(0, 256 * 60 * 128, 256 * 60 * 128 + 64 * 60, 511 * 60 * 128 + 127 * 60))
for rounding in "SINGLE_ROUND", "DOUBLE_ROUND":
    check("rescale", [i32(-1000, -3, 1, 1000), Constant(i32(2 ** 30)), Constant(i8(31)),
                      Constant(i32(0)), Constant(i8(5))], i8(-128, 4, 6, 127),
          f"scale32 = true, rounding_mode = {rounding}, per_channel = false, "
          "input_unsigned = false, output_unsigned = false")
check("rescale", [i8(-1, 0, -128), Constant(i32(2 ** 30)), Constant(i8(30)), Constant(i8(-128)),
                  Constant(i8(0))], i8(127, -128, 0),
      "scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, "
      "input_unsigned = true, output_unsigned = false")

GRID = np.arange(1, 10, dtype=np.float32).reshape(1, 3, 3, 1)
WINDOW = "kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 1, 0, 0, 1>"
ZERO = Constant(f32(0))
check("avg_pool2d", [GRID, ZERO, ZERO], f32(1.5, 3, 6, 7.5).reshape(1, 2, 2, 1),
      WINDOW + ", acc_type = f32")
check("avg_pool2d", [-GRID.astype(np.int8), Constant(i8(2)), Constant(i8(2))],
      i8(-2, -3, -6, -8).reshape(1, 2, 2, 1), WINDOW + ", acc_type = i32")
check("max_pool2d", [-GRID], f32(-1, -3, -4, -6).reshape(1, 2, 2, 1), WINDOW)
check("max_pool2d", [np.where(GRID < 4, nan, -GRID)], f32(nan, nan, -4, -6).reshape(1, 2, 2, 1),
      WINDOW)
check("max_pool2d", [np.where(GRID % 2, -GRID, nan)], f32(-1, -3, -5, -9).reshape(1, 2, 2, 1),
      WINDOW + ", nan_mode = IGNORE")
CONVOLUTION = ("pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 2, 2>, "
               "dilation = array<i64: 1, 1>, acc_type = i32")
for op, shape in ("conv2d", (1, 2, 2, 1)), ("depthwise_conv2d", (2, 2, 1, 1)):
    check(op, [GRID.astype(np.int8), np.full(shape, -128, np.int8), i32(7), Constant(i8(-100)),
               Constant(i8(100))], (7 - 228 * i32(203, 103, 424, 215)).reshape(1, 2, 2, 1),
          CONVOLUTION)
check("matmul", [np.full((1, 2, 3), -128, np.int8), np.full((1, 3, 1), 127, np.int8),
                 Constant(i8(127)), Constant(i8(-128))],
      np.full((1, 2, 1), -3 * 255 ** 2, np.int32))
check("transpose_conv2d", [GRID[:, :2, :2].copy(), f32(1, 10, 100, 1000).reshape(1, 2, 2, 1),
                           f32(0), ZERO, ZERO],
      np.kron(GRID[0, :2, :2, 0], f32([1, 10], [100, 1000])).reshape(1, 4, 4, 1),
      "out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>, acc_type = f32")
SQUARE = f32(0, 1, 2, 3).reshape(1, 2, 2, 1)
SCALE = [Constant([2, 1, 2, 1]), Constant([0, 0]), Constant([0, 0])]
check("resize", [SQUARE, *SCALE], f32(0, 0.5, 1, 1, 1.5, 2, 2, 2.5, 3).reshape(1, 3, 3, 1),
      "mode = BILINEAR")
check("resize", [SQUARE, *SCALE], f32(0, 1, 1, 2, 3, 3, 2, 3, 3).reshape(1, 3, 3, 1),
      "mode = NEAREST_NEIGHBOR")
check("resize", [SQUARE, Constant([4, 2, 4, 2]), Constant([-1, -1]), Constant([1, 1])],
      (2 * f32(0, 0.25, 0.75, 1)[:, None] + f32(0, 0.25, 0.75, 1)).reshape(1, 4, 4, 1),
      "mode = BILINEAR")
check("resize", [SQUARE.astype(np.int8), Constant([4, 2, 4, 2]), Constant([-1, -1]),
                 Constant([1, 1])],
      (8 * i32(0, 1, 3, 4)[:, None] + 4 * i32(0, 1, 3, 4)).reshape(1, 4, 4, 1), "mode = BILINEAR")
check("resize", [SQUARE.astype(np.int8), Constant([8, 2, 8, 2]), Constant([-7, -7]),
                 Constant([-1, -1])],
      (2 * i8(0, 0, 0, 0, 0, 0, 1, 1)[:, None] + i8(0, 0, 0, 0, 0, 0, 1, 1)).reshape(1, 8, 8, 1),
      "mode = NEAREST_NEIGHBOR")
check("resize", [i8(5, 9).reshape(1, 1, 2, 1), Constant([3, 1, 4, 2]), Constant([0, -1]),
                 Constant([1, 1])], np.tile(3 * i32(20, 24, 32, 36), 2).reshape(1, 2, 4, 1),
      "mode = BILINEAR")
check("pad", [i8(1, 2), Constant([1, 2]), Constant(i8(-7))], i8(-7, 1, 2, -7, -7))
check("tile", [i32([1, 2], [3, 4]), Constant([2, 3])], np.tile(i32([1, 2], [3, 4]), (2, 3)))
check("reverse", [GRID], GRID[:, :, ::-1].copy(), "axis = 2 : i32")
check("gather", [GRID[0].reshape(1, 3, 3), i32([2, 0])], GRID.reshape(1, 3, 3)[:, [2, 0]])
check("scatter", [GRID.reshape(1, 3, 3), i32([2]), -GRID.reshape(1, 3, 3)[:, :1]],
      f32([[1, 2, 3], [4, 5, 6], [-1, -2, -3]]))
check("reduce_product", [f32([inf, 0], [-2, 3])], f32([nan], [-6]), "axis = 1 : i32")
check("reduce_sum", [i32([HIGH, -HIGH, 5])], i32([5]), "axis = 1 : i32")

assert not faults, "\n".join(faults)
