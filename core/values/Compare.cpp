#include "core/values/Compare.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

#include <cmath>

using namespace mlir;

namespace pipeline_run {

double getDefaultTolerance(Type type) {
  return type.isF64() ? 1e-9 : type.isF32() ? 1e-4 : 1e-2;
}

bool areClose(double expected, double actual, double tolerance) {
  if (!std::isfinite(expected) || !std::isfinite(actual))
    return expected == actual || (std::isnan(expected) && std::isnan(actual));
  return std::abs(expected - actual) <=
         tolerance * std::max(1.0, std::abs(expected));
}

std::optional<std::string> findDifference(const Array &expected,
                                          const Array &actual,
                                          std::optional<double> tolerance) {
  // Passes may change the precision of a result, but not its kind.
  bool holdsFloats = expected.holdsFloats();
  if (expected.shape != actual.shape || holdsFloats != actual.holdsFloats() ||
      expected.isComplex() != actual.isComplex())
    return "expected " + expected.describeType() + ", got " +
           actual.describeType();

  double bound = tolerance.value_or(
      std::max(getDefaultTolerance(expected.getComponentType()),
               getDefaultTolerance(actual.getComponentType())));
  auto agree = [&](size_t i) {
    if (holdsFloats)
      return areClose(expected.getDouble(i), actual.getDouble(i), bound);
    APSInt left = expected.getInteger(i), right = actual.getInteger(i);
    return left.getBitWidth() == right.getBitWidth()
               ? left.eq(right)
               : APSInt::isSameValue(left, right);
  };

  size_t count = 0, first = 0;
  for (size_t i : llvm::seq(expected.getNumElements())) {
    if (expected.isComplex() ? agree(2 * i) && agree(2 * i + 1) : agree(i))
      continue;
    if (count++ == 0)
      first = i;
  }
  if (count == 0)
    return std::nullopt;

  std::string text = "expected " + expected.formatElement(first) + ", got " +
                     actual.formatElement(first);
  if (!expected.shape.empty())
    text +=
        llvm::formatv(" at {0}; {1} of {2} elements differ",
                      llvm::interleaved_array(
                          delinearize(first, computeStrides(expected.shape)))
                          .str(),
                      count, expected.getNumElements());
  if (holdsFloats)
    llvm::raw_string_ostream(text) << llvm::format(" (tolerance %g)", bound);
  return text;
}

} // namespace pipeline_run
