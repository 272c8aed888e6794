#ifndef PIPELINE_RUN_CORE_INTERPRET_DATUM_H
#define PIPELINE_RUN_CORE_INTERPRET_DATUM_H

// What an SSA value holds while it is interpreted. Tensors, vectors and memrefs
// are all strided views of a buffer. They differ in that the buffer of a tensor
// or vector is written only while nothing else refers to it.

#include "core/support/LLVM.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/APFloat.h"

#include <bit>
#include <complex>
#include <memory>
#include <vector>

namespace pipeline_run::interpret {

using llvm::APFloat;
using llvm::APInt;
using Complex = std::complex<double>;
using Indices = llvm::SmallVector<int64_t, 6>;

/// Zero for defined data. Otherwise the data is poison or uninitialized, and
/// this numbers the op that it came from.
using Taint = uint16_t;

/// The bits of an integer or a float, or of both parts of a complex number.
struct Scalar {
  uint64_t low = 0, high = 0;
  Taint taint = 0;
};

/// A type of scalar, or of the elements of a view, decoded once.
struct Element {
  enum class Kind : uint8_t { Integer, Float, Complex, Vector, MemRef };

  /// None for a type that the interpreter cannot hold.
  static std::optional<Element> of(mlir::Type type);

  bool isScalar() const { return kind <= Kind::Complex; }

  APInt toInteger(const Scalar &scalar) const {
    return width <= 64 ? APInt(width, scalar.low, false, /*implicitTrunc=*/true)
                       : APInt(width, {scalar.low, scalar.high});
  }
  /// Exact, since no float here is wider than a double.
  double toReal(uint64_t bits) const {
    if (width == 64)
      return std::bit_cast<double>(bits);
    if (width == 32)
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    return toFloat(bits).convertToDouble();
  }
  APFloat toFloat(uint64_t bits) const;
  Complex toComplex(const Scalar &scalar) const {
    return {toReal(scalar.low), toReal(scalar.high)};
  }

  static Scalar from(const APInt &value) {
    return {value.getRawData()[0],
            value.isSingleWord() ? 0 : value.getRawData()[1]};
  }
  /// These round to the nearest value of this type, unless told otherwise.
  Scalar from(double value) const {
    if (width == 64)
      return {std::bit_cast<uint64_t>(value)};
    if (width == 32)
      return {std::bit_cast<uint32_t>(static_cast<float>(value))};
    return from(APFloat(value));
  }
  Scalar
  from(APFloat value,
       llvm::RoundingMode mode = llvm::RoundingMode::NearestTiesToEven) const;
  Scalar from(Complex value) const {
    return {from(value.real()).low, from(value.imag()).low};
  }

  mlir::Type type;
  Kind kind = Kind::Integer;
  /// In bits; of one part, for a complex number.
  unsigned width = 0;
  /// In bytes, in a buffer.
  unsigned size = 0;
  const llvm::fltSemantics *semantics = nullptr;
};

/// One allocation.
struct Buffer {
  enum class Kind : uint8_t { Value, Heap, Stack, Global, Constant, Argument };

  Kind kind = Kind::Value;
  /// Both are emptied when the buffer's life ends.
  std::vector<char> bytes;
  std::vector<Taint> taints;
  /// Where it seems to be. No two buffers ever overlap.
  uint64_t address = 0;
  /// What it adds to the heap's figures.
  uint64_t countedBytes = 0;
  mlir::Operation *allocatedBy = nullptr;
  /// The op that freed it, or whose end did.
  mlir::Operation *endedBy = nullptr;
};

/// The element at indices `i` has the position `offset + dot(i, strides)`,
/// which counts elements from byte `start` of the buffer.
struct View {
  int64_t getRank() const { return std::ssize(sizes); }
  int64_t getNumElements() const;
  int64_t getPosition(ArrayRef<int64_t> indices) const {
    // Wraps around, so that a wild index is reported as out of bounds.
    uint64_t position = offset;
    for (size_t i = 0; i < indices.size(); ++i)
      position += static_cast<uint64_t>(indices[i]) * strides[i];
    return static_cast<int64_t>(position);
  }
  bool isRowMajor() const;

  /// What is left when the leading dimensions are fixed at `indices`.
  View at(ArrayRef<int64_t> indices) const;
  /// Dimension `i` of the result is dimension `order[i]` of this.
  View permute(ArrayRef<int64_t> order) const;
  /// The same elements in the same order. The view must be row-major.
  View reshape(ArrayRef<int64_t> shape) const;

  std::shared_ptr<Buffer> buffer;
  Element element;
  int64_t start = 0, offset = 0;
  Indices sizes, strides;
};

/// A scalar, or else a view. A tainted scalar also stands for a memref that is
/// itself poison.
struct Datum {
  Datum() = default;
  Datum(Scalar scalar) : scalar(scalar) {}
  Datum(View view) : view(std::make_shared<View>(std::move(view))) {}
  static Datum ofIndex(int64_t index) {
    return Scalar{static_cast<uint64_t>(index)};
  }

  Scalar scalar;
  std::shared_ptr<const View> view;
};

using Data = llvm::SmallVector<Datum, 4>;

Indices getRowMajorStrides(ArrayRef<int64_t> shape);

/// Steps `indices` through `shape` in row-major order; false after the last.
inline bool advance(llvm::MutableArrayRef<int64_t> indices,
                    ArrayRef<int64_t> shape) {
  for (size_t i = indices.size(); i-- > 0; indices[i] = 0)
    if (++indices[i] < shape[i])
      return true;
  return false;
}

void forEachIndex(ArrayRef<int64_t> shape,
                  function_ref<void(ArrayRef<int64_t>)> visit);

/// "[2, 3]".
std::string formatIndices(ArrayRef<int64_t> indices);

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_DATUM_H
