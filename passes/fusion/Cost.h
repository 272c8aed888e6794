#ifndef PIPELINE_RUN_PASSES_FUSION_COST_H
#define PIPELINE_RUN_PASSES_FUSION_COST_H

#include "passes/fusion/FusedOp.h"

// Estimates of run time, as vectorized code. The unit is one addition of one
// 32-bit element.

namespace pipeline_run::rematerialize {

/// The cost of one run of a structured op's body.
double estimateBodyCost(mlir::Block &body);

/// The cost of `op`: its arithmetic and its memory traffic.
double estimateCost(mlir::linalg::LinalgOp op);

/// The same for `fused`, which has the loops of `consumer`.
double estimateCost(const FusedOp &fused, mlir::linalg::LinalgOp consumer);

/// How many times `op` runs for each run of `outer`, which dominates it.
double estimateRepeats(mlir::Operation *op, mlir::Operation *outer);

} // namespace pipeline_run::rematerialize

#endif // PIPELINE_RUN_PASSES_FUSION_COST_H
