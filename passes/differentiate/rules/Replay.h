#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_REPLAY_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_REPLAY_H

#include "passes/differentiate/sweeps/ReverseSweep.h"

// What it takes to bring memory back to a state that a loop has left behind.

namespace pipeline_run::differentiate {

/// The memory that has to be put back for a loop to run again.
struct LoopMemory {
  LoopMemory(mlir::scf::ForOp loop, const ActivityAnalysis &activity);

  /// The buffers that may not hold later what the loop found in them.
  llvm::SetVector<mlir::Value> changing;
  /// Those among them that get their final contents back after the replay.
  Values written;
  /// Those among the latter that are part of each checkpoint.
  llvm::SetVector<mlir::Value> read;
};

/// Why `loop` can't be run a second time, or nothing.
llvm::StringRef obstacleToReplay(ReverseSweep &sweep, mlir::scf::ForOp loop);

/// Copies of `buffers`, for `restoreBuffers`.
Values saveBuffers(mlir::ImplicitLocOpBuilder &b,
                   llvm::ArrayRef<mlir::Value> buffers);
/// Writes `copies` back to `buffers`, and frees them.
void restoreBuffers(mlir::ImplicitLocOpBuilder &b,
                    llvm::ArrayRef<mlir::Value> copies,
                    llvm::ArrayRef<mlir::Value> buffers);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_REPLAY_H
