#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_CHECKPOINTPLAN_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_CHECKPOINTPLAN_H

#include "passes/differentiate/Derivative.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace pipeline_run::differentiate {

/// The checkpoints that keep a derivative within a limit on its heap. A plan
/// outlives the copies of the function that it is tried on, so it knows ops by
/// their locations. The reverse sweep adds the loops that it meets.
struct CheckpointPlan {
  struct Loop {
    int64_t trips;
    unsigned levels = 0;
  };
  /// The loops that could have checkpoints.
  llvm::MapVector<mlir::Location, Loop> loops;
  /// For each op in a loop, the outermost loop around it.
  llvm::DenseMap<mlir::Attribute, mlir::Attribute> nests;
};

/// The fewest checkpoints with which the derivative that `request` describes
/// fits into `limit` bytes, or else those with which it comes nearest.
mlir::FailureOr<CheckpointPlan> planCheckpoints(mlir::ModuleOp module,
                                                Request request, int64_t limit);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_CHECKPOINTPLAN_H
