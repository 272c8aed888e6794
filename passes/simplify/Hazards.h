#ifndef PIPELINE_RUN_PASSES_SIMPLIFY_HAZARDS_H
#define PIPELINE_RUN_PASSES_SIMPLIFY_HAZARDS_H

namespace mlir {
class Operation;
} // namespace mlir

namespace pipeline_run {

/// Whether upstream's fold of `op`, or a canonicalization pattern that starts
/// at `op`, may change the program's result or make invalid IR.
bool isHazardous(mlir::Operation *op);

/// The body of a named linalg op must keep its form, in which nothing folds.
bool isInNamedLinalgOp(mlir::Operation *op);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SIMPLIFY_HAZARDS_H
