#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_TAPE_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_TAPE_H

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/analysis/Activity.h"

namespace pipeline_run::differentiate {

/// Brings values from a primal block to its adjoint block, which already uses
/// them. Each value is either recomputed there or stored.
///
/// What holds the stored values is defined in the enclosing primal block and
/// used in the enclosing adjoint, so it is dealt with in turn when those two
/// are connected.
class Tape {
public:
  /// `sharedBlock`, if there is one, holds both the primal and the adjoint of
  /// the function, so that its values are in scope in all adjoint blocks.
  Tape(ActivityAnalysis &activity, mlir::Block *sharedBlock)
      : activity(activity), sharedBlock(sharedBlock) {}

  bool isShared(mlir::Value value) const {
    return value.getParentBlock() == sharedBlock;
  }

  /// Announces that the body of `adjoint` is about to be built. Both loops
  /// count their trips from 0.
  void enterLoop(mlir::scf::ForOp primal, mlir::scf::ForOp adjoint) {
    loops.push_back({primal, adjoint});
  }

  /// Connects the loops entered last, through arrays with a row per trip.
  /// Returns the primal loop, which may have been replaced.
  mlir::scf::ForOp leaveLoop();

  /// Connects the regions of a conditional, through further results.
  void connectBranches(mlir::Operation *op, mlir::Operation *adjoint);

  /// Connects a block that runs an unknown number of times, through stacks.
  void connectByStack(mlir::Block &block, mlir::Block &adjoint);

private:
  struct Loop {
    mlir::scf::ForOp primal, adjoint;

    /// The trip of `primal` that `adjoint` is visiting.
    mlir::Value getVisitedTrip(mlir::ImplicitLocOpBuilder &b);
  };

  llvm::MutableArrayRef<Loop> getRectangularNest();
  mlir::Value keepInBuffer(mlir::Value value, mlir::ImplicitLocOpBuilder &save,
                           mlir::ImplicitLocOpBuilder &restore);

  ActivityAnalysis &activity;
  mlir::Block *sharedBlock;
  llvm::SmallVector<Loop> loops;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_TAPE_H
