#include "core/testing/Printed.h"

#include "core/values/Compare.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>

namespace pipeline_run {
namespace {

/// Floats are printed with six digits, the last of which may round either way.
constexpr double printedPrecision = 1e-5;

SmallVector<StringRef> splitPrinted(StringRef text) {
  if (text.empty())
    return {};
  text.consume_back("\n");
  return llvm::to_vector(llvm::split(text, '\n'));
}

/// Of a memref's heading, only the sizes are the program's own.
StringRef dropLayout(StringRef line) {
  return line.contains("Memref base@ = ")
             ? line.split(" sizes = ").second.split(" strides = ").first
             : line;
}

struct PrintedNumber {
  /// `text` is empty if no number starts `rest`.
  explicit PrintedNumber(StringRef rest) {
    text = rest.take_front(
        std::from_chars(rest.begin(), rest.end(), value).ptr - rest.begin());
  }
  bool isInteger() const {
    return text.find_first_not_of("-0123456789") == StringRef::npos;
  }

  StringRef text;
  double value = 0;
};

std::string quoteLine(ArrayRef<StringRef> lines, size_t position) {
  constexpr size_t maxShown = 200;
  if (position >= lines.size())
    return "no more output";
  return "'" + lines[position].take_front(maxShown).str() +
         (lines[position].size() > maxShown ? "...'" : "'");
}

} // namespace

void PrintedText::noteTypes(mlir::ModuleOp module) {
  module.walk([&](mlir::Operation *op) {
    auto callee = op->getAttrOfType<mlir::FlatSymbolRefAttr>("callee");
    if (op->getName().getStringRef() != "vector.print" &&
        !(callee && callee.getValue().contains("print")))
      return;
    for (mlir::Type type : op->getOperandTypes()) {
      type = mlir::getElementTypeOrSelf(type);
      if (auto complex = llvm::dyn_cast<mlir::ComplexType>(type))
        type = complex.getElementType();
      if (type.isFloat())
        defaultTolerance =
            std::max(defaultTolerance, getDefaultTolerance(type));
      hasIntegers |= type.isIntOrIndex();
    }
  });
}

void PrintedText::ignoreUnsteadyLines(StringRef again) {
  SmallVector<StringRef> first = splitPrinted(text),
                         second = splitPrinted(again);
  for (size_t i : llvm::seq(std::min(first.size(), second.size())))
    if (dropLayout(first[i]) != dropLayout(second[i]))
      ignoredLines.insert(i + 1);
}

bool PrintedText::isEmpty() const {
  return splitPrinted(text).size() == ignoredLines.size();
}

bool PrintedText::agree(StringRef expected, StringRef actual,
                        double tolerance) const {
  while (!expected.empty() && !actual.empty()) {
    PrintedNumber left(expected), right(actual);
    if (left.text.empty() || right.text.empty()) {
      if (!actual.consume_front(expected.take_front()))
        return false;
      expected = expected.drop_front();
      continue;
    }
    // A float's zero may have a sign.
    bool areIntegers =
        hasIntegers && left.isInteger() && right.isInteger() && left.value != 0;
    if (areIntegers ? left.text != right.text
                    : !areClose(left.value, right.value, tolerance))
      return false;
    expected = expected.drop_front(left.text.size());
    actual = actual.drop_front(right.text.size());
  }
  return expected.empty() && actual.empty();
}

std::optional<std::string>
PrintedText::findDifference(StringRef actual,
                            std::optional<double> tolerance) const {
  double bound =
      std::max(tolerance.value_or(defaultTolerance), printedPrecision);
  SmallVector<StringRef> wanted = splitPrinted(text),
                         found = splitPrinted(actual);
  for (size_t i : llvm::seq(std::max(wanted.size(), found.size())))
    if (i >= std::min(wanted.size(), found.size()) ||
        (!ignoredLines.contains(i + 1) &&
         !agree(dropLayout(wanted[i]), dropLayout(found[i]), bound)))
      return llvm::formatv("printed line {0}: expected {1}, got {2}", i + 1,
                           quoteLine(wanted, i), quoteLine(found, i))
          .str();
  return std::nullopt;
}

} // namespace pipeline_run
