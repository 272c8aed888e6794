#ifndef PIPELINE_RUN_PASSES_REMATERIALIZE_PEAKLIMIT_H
#define PIPELINE_RUN_PASSES_REMATERIALIZE_PEAKLIMIT_H

#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run::rematerialize {

/// Recomputes tensors until each function in `root` is within its limit, given
/// that `deallocate` will free its buffers with `strategy`.
mlir::LogicalResult meetPeakLimits(mlir::Operation *root,
                                   llvm::StringRef strategy);

/// Fails if a function, whose frees are in place, is over its limit. Otherwise
/// drops the limits.
mlir::LogicalResult checkPeakLimits(mlir::Operation *root);

} // namespace pipeline_run::rematerialize

#endif // PIPELINE_RUN_PASSES_REMATERIALIZE_PEAKLIMIT_H
