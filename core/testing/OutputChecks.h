#ifndef PIPELINE_RUN_CORE_TESTING_OUTPUTCHECKS_H
#define PIPELINE_RUN_CORE_TESTING_OUTPUTCHECKS_H

#include "core/testing/TestCase.h"

#include "mlir/IR/BuiltinOps.h"

// The expectations about a recipe's output. Each reports an error, at its place
// in the recipe, unless it holds.

namespace pipeline_run {

/// `outputs` has a module for each chunk of the input.
void checkOpCounts(ArrayRef<OpCountExpectation> expectations,
                   ArrayRef<mlir::ModuleOp> outputs, Diagnostics &diagnostics);

/// FileCheck prints its own account of a mismatch to standard error.
void checkPatterns(const PatternExpectation &expectation, StringRef output,
                   Diagnostics &diagnostics);

void checkGolden(const Placed<std::string> &path, StringRef output,
                 Diagnostics &diagnostics);

/// Whether the file at `path` holds `output`, whatever its encoding, its line
/// ends and the white space before them.
bool isGoldenCurrent(StringRef path, StringRef output);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_OUTPUTCHECKS_H
