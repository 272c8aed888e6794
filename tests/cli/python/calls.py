# RUN: %python %s
"""Calls check their arguments, take any layout, copy little, and leave no memory behind."""

import ctypes
import gc
import threading
import tracemalloc

import numpy as np
import pipeline_run

IR = """
func.func @twice(%t: tensor<?x3xf64>) -> tensor<?x3xf64> {
  %r = arith.addf %t, %t : tensor<?x3xf64>
  return %r : tensor<?x3xf64>
}
func.func @first(%t: tensor<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %x = tensor.extract %t[%c0] : tensor<?xf32>
  return %x : f32
}
func.func @numbers(%a: i1, %b: i8, %c: ui16, %d: index, %e: f16, %f: f32, %g: complex<f32>,
                   %h: tensor<f64>) -> (i1, i8, ui16, index, f16, f32, complex<f32>, tensor<f64>) {
  return %a, %b, %c, %d, %e, %f, %g, %h : i1, i8, ui16, index, f16, f32, complex<f32>, tensor<f64>
}
func.func @negate(%m: memref<2x2xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]} outs(%m : memref<2x2xi32>) {
  ^bb0(%x: i32):
    %zero = arith.constant 0 : i32
    %y = arith.subi %zero, %x : i32
    linalg.yield %y : i32
  }
  return
}
!strided = memref<2x2xf32, strided<[?, -2], offset: 5>>
memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]>
func.func @borrowed(%m: !strided) -> (!strided, memref<2xf32>, memref<2xf32>, memref<2xf32>) {
  %table = memref.get_global @table : memref<2xf32>
  %own = memref.alloc() : memref<2xf32>
  memref.copy %table, %own : memref<2xf32> to memref<2xf32>
  return %m, %table, %own, %own : !strided, memref<2xf32>, memref<2xf32>, memref<2xf32>
}
func.func @meet(%flags: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  memref.atomic_rmw assign %one, %flags[%c0] : (i32, memref<2xi32>) -> i32
  scf.while : () -> () {
    %answer = memref.atomic_rmw addi %zero, %flags[%c1] : (i32, memref<2xi32>) -> i32
    %waits = arith.cmpi eq, %answer, %zero : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}
func.func @report(%v: vector<2xf32>) { return }
"""
model = pipeline_run.compile("llvm", IR)
assert list(model) == ["twice", "first", "numbers", "negate", "borrowed", "meet", "report"]
assert repr(model.twice) == "<compiled function twice(float64[?, 3]) -> (float64[?, 3])>"


def same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def refuses(kind, words, function, *arguments):
    try:
        function(*arguments)
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error with {words!r}")


# Any layout.
grid = np.arange(48.0).reshape(8, 6)
unaligned = np.frombuffer(b"\0" + grid[:2, :3].tobytes(), offset=1).reshape(2, 3)
for array in (grid[:, :3].copy(), np.asfortranarray(grid[:, :3]), grid[::-2, ::2], grid[:3, :4].T,
              np.broadcast_to(grid[0, :3], (4, 3)), grid[:, :3].astype(">f8"), unaligned,
              grid[:0, :3], np.empty((0, 3)), grid.view(np.matrix)[:1, :3], [[1, 2, 3.5]]):
    same(model.twice(array), 2 * np.array(array, np.float64))

# No copy of what is contiguous, even if it is read-only or has a dtype object of its own.
vector = np.ones(2 ** 18, np.float32)
frozen = np.frombuffer(vector.tobytes(), np.float32)
tracemalloc.start()
for array in (vector, vector[2:], frozen, vector.view(vector.dtype.newbyteorder("=")), vector[::2]):
    tracemalloc.reset_peak()
    assert model.first(array) == 1
    assert (tracemalloc.get_traced_memory()[1] < 2 ** 16) == array.flags.c_contiguous
tracemalloc.stop()

refuses(TypeError, "argument 0 of twice must be float64[?, 3], not float32[1, 3]", model.twice,
        np.zeros((1, 3), np.float32))
refuses(ValueError, "argument 0 of twice has the wrong rank", model.twice, np.zeros(3))
refuses(ValueError, "argument 0 of twice has the wrong shape", model.twice, np.zeros((3, 2)))
refuses(ValueError, "argument 0 of twice", model.twice, [[1, 2, 3], [4]])
refuses(TypeError, "argument 0 of twice", model.twice, None)
refuses(TypeError, "masked", model.twice, np.ma.zeros((1, 3)))
refuses(TypeError, "takes 1 argument, not 0", model.twice)
refuses(AttributeError, "the library has twice, first", getattr, model, "thrice")
refuses(pipeline_run.Error, "cannot call report: vector<2xf32>", model.__getitem__, "report")

expected = (np.True_, np.int8(-5), np.uint16(65535), np.int64(-2**40), np.float16(0.5),
            np.float32(3), np.complex64(1 - 2j), np.array(0.1))
plain = [True, -5, 65535, -2**40, 0.5, 3, 1 - 2j, 0.1]
for given in plain, expected:
    for found, wanted in zip(model.numbers(*given), expected):
        assert type(found) is type(wanted) and found == wanted, (found, wanted)
assert not model.numbers(False, *plain[1:])[0]
for position, value, kind in [(0, 2, TypeError), (1, 128, ValueError), (1, 1.0, TypeError),
                              (2, -1, ValueError), (5, 1j, TypeError), (5, [1], ValueError),
                              (7, "1", TypeError)]:
    refuses(kind, f"argument {position} of numbers", model.numbers,
            *plain[:position], value, *plain[position + 1:])

# What is written to a memref arrives, whatever its layout.
cells = np.arange(8, dtype=np.int32).reshape(2, 4)
assert model.negate(cells[:, ::2]) is None
same(cells, np.array([[0, 1, -2, 3], [-4, 5, -6, 7]], np.int32))
square = cells[:, :2].copy()
model.negate(square)
same(square, -cells[:, :2])
square.flags.writeable = False
refuses(ValueError, "argument 0 of negate must be a writable array", model.negate, square)
same(square, -cells[:, :2])

# Each result has memory of its own. Without `deallocate`, the function sees to none of that.
careless = pipeline_run.compile([{"include": "bufferize"}, {"lower-to": "llvm"}], IR, flags=["-O0"])
for library in model, careless:
    argument = np.array([[1, 2], [3, 4]], np.float32)
    results = library.borrowed(argument)
    for i, result in enumerate(results):
        same(result, argument if i == 0 else argument[0])
        result[...] = -1
# Nor does that recipe promise to leave a tensor argument alone.
original = grid[:, :3].copy()
same(careless.twice(original), 2 * grid[:, :3])
same(original, grid[:, :3])


class HeapStatistics(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def heap_in_use():
    statistics = ctypes.CDLL(None).mallinfo2
    statistics.restype = HeapStatistics
    gc.collect()
    counts = statistics().counts
    return counts[4] + counts[7]


large = np.ones((50_000, 3))
before = heap_in_use()
view = model.twice(large)[-1]
for _ in range(20):
    model.twice(large)
assert large.nbytes <= heap_in_use() - before < 1.5 * large.nbytes
same(view, np.full(3, 2.0))
del view
assert heap_in_use() - before < large.nbytes / 2

# The call returns only after Python has answered it, which Python needs the GIL for.
flags = np.zeros(2, np.int32)
thread = threading.Thread(target=model.meet, args=[flags])
ctypes.CDLL(None).alarm(60)
thread.start()
while not flags[0]:
    thread.join(0.001)
flags[1] = 1
thread.join()
