#ifndef PIPELINE_RUN_CORE_VALUES_VALUES_H
#define PIPELINE_RUN_CORE_VALUES_VALUES_H

#include "core/values/Array.h"

#include "llvm/Support/Error.h"

namespace pipeline_run {

/// A value as a user writes it: a number, nested lists of numbers, an MLIR
/// literal, a .npy file, or `random[:SEED[:SHAPE]]`.
struct ValueText {
  std::string text;
  /// Where a relative file name starts. Empty means the current folder.
  std::string folder;
};

/// Reads `value` with the element type of `type`. `type` also gives the shape
/// where the text has none; a shape that the text does give is not checked.
/// A plain `random` differs with `position`.
llvm::Expected<Array> readValue(const ValueText &value, mlir::Type type,
                                unsigned position);

/// Reads one value for each parameter of `entry`, and checks that it fits.
llvm::Expected<std::vector<Array>>
readArguments(llvm::ArrayRef<ValueText> values, llvm::StringRef entry,
              mlir::FunctionType signature);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_VALUES_VALUES_H
