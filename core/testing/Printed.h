#ifndef PIPELINE_RUN_CORE_TESTING_PRINTED_H
#define PIPELINE_RUN_CORE_TESTING_PRINTED_H

#include "core/support/LLVM.h"

#include "mlir/IR/BuiltinOps.h"

#include <set>

namespace pipeline_run {

/// What a program has printed, to compare with what another version prints.
class PrintedText {
public:
  /// Learns what the text cannot tell of its numbers, from the operands of
  /// `vector.print` and of calls to `print...`.
  void noteTypes(mlir::ModuleOp module);
  /// Ignores the lines that differ in a second call, as a time does.
  void ignoreUnsteadyLines(StringRef again);
  /// Whether no line is left to compare.
  bool isEmpty() const;

  /// Names the first line that differs, if any. Floats may differ within the
  /// tolerance, and the address and layout of a memref don't count.
  std::optional<std::string>
  findDifference(StringRef actual, std::optional<double> tolerance) const;

  std::string text;

private:
  bool agree(StringRef expected, StringRef actual, double tolerance) const;

  /// That of the narrowest float.
  double defaultTolerance = 0;
  /// If not, "100000" is a float too, and need not be exact.
  bool hasIntegers = false;
  /// Counted from 1.
  std::set<size_t> ignoredLines;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_PRINTED_H
