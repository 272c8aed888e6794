// Estimates of run time, as vectorized code. The unit is one addition of one
// 32-bit element.

#ifndef PIPELINE_RUN_PASSES_FUSION_COST_H
#define PIPELINE_RUN_PASSES_FUSION_COST_H

#include "passes/fusion/FusedOp.h"

namespace pipeline_run::fusion {

/// Stands for a size or trip count that is known only at run time.
constexpr int64_t assumedExtent = 256;

/// The size of a tensor or buffer, and 0 for a scalar.
double countBytes(mlir::Value value);

/// The cost of one run of a structured op's body.
double estimateBodyCost(mlir::Block &body);

/// The cost of `op`: its arithmetic and its memory traffic.
double estimateCost(mlir::linalg::LinalgOp op);

/// The same for `fused`, which has the loops of `consumer`.
double estimateCost(const FusedOp &fused, mlir::linalg::LinalgOp consumer);

/// How many times `op` runs for each run of `outer`, which dominates it.
double estimateRepeats(mlir::Operation *op, mlir::Operation *outer);

} // namespace pipeline_run::fusion

#endif // PIPELINE_RUN_PASSES_FUSION_COST_H
