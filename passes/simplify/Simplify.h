// Upstream's simplifications, without those that miscompile. Every pass of the
// project that simplifies does so through these functions, and never through
// MLIR's greedy driver, which folds each op that it meets.

#ifndef PIPELINE_RUN_PASSES_SIMPLIFY_SIMPLIFY_H
#define PIPELINE_RUN_PASSES_SIMPLIFY_SIMPLIFY_H

#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace pipeline_run {

/// The canonicalization patterns of all the dialects that `context` has loaded.
mlir::RewritePatternSet getCanonicalizationPatterns(mlir::MLIRContext *context);

/// Folds the ops in `root`, which must be isolated from above, applies
/// `patterns` to them and erases the dead ones, until nothing changes. An op
/// for which `isHazardous` holds is only erased.
void simplifySafely(mlir::Operation *root,
                    const mlir::FrozenRewritePatternSet &patterns);

/// Replaces each op in `root` that repeats an earlier one. Returns whether any
/// did.
bool eliminateCommonSubexpressions(mlir::Operation *root);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SIMPLIFY_SIMPLIFY_H
