#ifndef PIPELINE_RUN_PASSES_DECOMPOSE_IDIOMS_H
#define PIPELINE_RUN_PASSES_DECOMPOSE_IDIOMS_H

#include "mlir/IR/Operation.h"

// Front ends spell some operations as structured ops that are slow to run, and
// slower to differentiate. Each of these rewrites all of one kind in `root`.
// `pass` is the name that remarks go by.

namespace pipeline_run {

/// A cumulative sum, product or the like that is written as a window over a
/// padded tensor becomes a loop, which takes linear time.
void rewriteScansAsLoops(mlir::Operation *root, llvm::StringRef pass);

/// A concatenation that branches for each element becomes a copy of each part.
void rewriteConcatenationsAsSlices(mlir::Operation *root, llvm::StringRef pass);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_DECOMPOSE_IDIOMS_H
