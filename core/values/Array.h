#ifndef PIPELINE_RUN_CORE_VALUES_ARRAY_H
#define PIPELINE_RUN_CORE_VALUES_ARRAY_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

#include <string>
#include <vector>

namespace llvm::json {
class OStream;
} // namespace llvm::json

namespace pipeline_run {

/// An argument or result of a call: row-major elements, laid out as compiled
/// code holds them. A scalar has rank 0.
///
/// A component is an element, or the real or imaginary half of a complex one.
struct Array {
  /// An array of zeros.
  Array(mlir::Type elementType, llvm::ArrayRef<int64_t> shape);

  /// Integers, indices and floats of up to 64 bits, and complex floats.
  static bool supports(mlir::Type elementType);
  static unsigned getBitWidth(mlir::Type scalar);
  /// The bytes that one element takes in memory.
  static size_t getByteSize(mlir::Type elementType);

  mlir::Type getComponentType() const;
  size_t getNumElements() const;
  size_t getNumComponents() const;
  bool holdsFloats() const;
  bool isComplex() const;

  llvm::APFloat getFloat(size_t component) const;
  double getDouble(size_t component) const;
  llvm::APSInt getInteger(size_t component) const;
  /// Rounds `value` to the component type.
  void setFloat(size_t component, llvm::APFloat value);
  void setBits(size_t component, uint64_t bits);

  /// "f32" for rank 0, and otherwise "tensor<2x3xf32>".
  std::string describeType() const;
  /// The shortest text that reads back as the same element.
  std::string formatElement(size_t element) const;
  /// Nested lists. With a `limit`, long ones are shortened by an ellipsis.
  std::string format(size_t limit = SIZE_MAX) const;
  /// Nested lists of exact numbers. JSON has no "nan", "inf" and "-inf", so
  /// those are strings; a complex number is a pair.
  void writeJSON(llvm::json::OStream &json) const;

  mlir::Type elementType;
  llvm::SmallVector<int64_t> shape;
  std::vector<char> bytes;
};

/// A strided window onto memory. Strides count elements.
struct StridedView {
  char *first;
  llvm::ArrayRef<int64_t> strides;
};

/// Copies every element of an array of `shape` between two layouts.
void copyStrided(llvm::ArrayRef<int64_t> shape, size_t elementSize,
                 StridedView from, StridedView to);

/// `type` as MLIR prints it.
std::string spell(mlir::Type type);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_VALUES_ARRAY_H
