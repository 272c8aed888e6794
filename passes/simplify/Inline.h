#ifndef PIPELINE_RUN_PASSES_SIMPLIFY_INLINE_H
#define PIPELINE_RUN_PASSES_SIMPLIFY_INLINE_H

namespace mlir {
class Operation;
} // namespace mlir

namespace pipeline_run {

/// Inlines the calls in `root`, but copies no function of more than `maxOps`
/// ops. Erases the private functions that are left unused.
void inlineCalls(mlir::Operation *root, unsigned maxOps);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SIMPLIFY_INLINE_H
