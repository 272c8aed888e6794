#ifndef PIPELINE_RUN_PASSES_BATCH_REWRITE_LANES_H
#define PIPELINE_RUN_PASSES_BATCH_REWRITE_LANES_H

#include "passes/support/Arrays.h"

// Builders for batches: arrays with a row for each lane.

namespace pipeline_run::batch {

/// A batch for values whose dynamic sizes are not known yet, and 0 for now.
mlir::Value createUnsizedBatch(mlir::ImplicitLocOpBuilder &b,
                               mlir::OpFoldResult count, mlir::Type laneType);

/// A batch with `value` in each of `count` lanes.
mlir::Value broadcast(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                      mlir::OpFoldResult count);

/// Some of the lanes: the first `count` entries of the tensor `indices`.
struct LaneSet {
  mlir::Value indices;
  mlir::Value count;
};

/// The lanes, out of `count`, for which the `i1` that `isMember` builds holds.
LaneSet findLanes(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult count,
                  llvm::function_ref<mlir::Value(mlir::Value lane)> isMember);

/// A smaller batch, of just these lanes of the tensor `batch`.
mlir::Value gatherLanes(mlir::ImplicitLocOpBuilder &b, mlir::Value batch,
                        LaneSet lanes);

/// The reverse: `batches` with these lanes replaced by those of `parts`.
Values scatterLanes(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange parts,
                    mlir::ValueRange batches, LaneSet lanes);

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_REWRITE_LANES_H
