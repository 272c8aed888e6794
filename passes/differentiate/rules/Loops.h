#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_LOOPS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_LOOPS_H

#include "passes/differentiate/sweeps/ReverseSweep.h"

namespace pipeline_run::differentiate {

/// The cotangents that the adjoint of a loop carries from trip to trip: first
/// those of some of the loop's own slots, then those of the values that its
/// body takes from outside.
struct CarriedCotangents {
  llvm::SmallVector<unsigned> slots;
  llvm::SmallVector<mlir::Value> captured;
};

/// Emits the adjoint of `loop`, which maps the cotangents after the loop to
/// those before it. `loop` may be replaced, and is then updated.
llvm::SmallVector<mlir::Value> undoLoop(ReverseSweep &sweep,
                                        mlir::scf::ForOp &loop,
                                        const CarriedCotangents &carried,
                                        mlir::ValueRange cotangents);

/// The same, but the loop keeps only checkpoints, from which the adjoint runs
/// it again piece by piece. Does nothing and fails if no checkpoints are asked
/// for, or if the loop can't be run twice.
mlir::FailureOr<llvm::SmallVector<mlir::Value>>
undoLoopByReplay(ReverseSweep &sweep, mlir::scf::ForOp &loop,
                 const CarriedCotangents &carried, mlir::ValueRange cotangents);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_LOOPS_H
