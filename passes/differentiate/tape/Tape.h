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

  /// A loop with an empty body, which is to visit the trips of `primal` last to
  /// first. Both count their trips from 0. It lasts until `leaveLoop`.
  mlir::scf::ForOp createReversedLoop(mlir::ImplicitLocOpBuilder &b,
                                      mlir::scf::ForOp primal,
                                      mlir::ValueRange inits);

  /// Connects the loops entered last, through arrays with a row per trip.
  /// Returns the two, which may have been replaced by loops with more results.
  std::pair<mlir::scf::ForOp, mlir::scf::ForOp> leaveLoop();

  /// Connects two parallel loops with the same bounds, through buffers with an
  /// element per iteration.
  void connectParallel(mlir::LoopLikeOpInterface loop,
                       mlir::LoopLikeOpInterface adjoint);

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

  /// Stores what the innermost adjoint uses of its loop, but for `given`.
  void connectLoops(Values given);

  /// The positions of the carried tensors that are better rewound than stored.
  /// Adds all their versions to `given`.
  llvm::SmallVector<unsigned> chooseUndoLogs(Values &given);
  /// Has the innermost adjoint carry the tensor at `index` backwards.
  void rewindTensor(unsigned index);
  /// Undoes the updates in `block` that lead to `version`, of which `restored`
  /// is a copy. The ops in `reader` get the copies in place of the versions.
  mlir::Value undoUpdates(mlir::ImplicitLocOpBuilder &b, mlir::Value version,
                          mlir::Value restored, mlir::Block &block,
                          mlir::Operation *reader = nullptr);

  llvm::MutableArrayRef<Loop> getRectangularNest();
  mlir::Value keepInBuffer(mlir::Value value, mlir::ImplicitLocOpBuilder &save,
                           mlir::ImplicitLocOpBuilder &restore);

  ActivityAnalysis &activity;
  mlir::Block *sharedBlock;
  llvm::SmallVector<Loop> loops;
};

/// A conditional that takes the same branch as `op`, and whose blocks are
/// empty.
mlir::Operation *createBranchesLike(mlir::ImplicitLocOpBuilder &b,
                                    mlir::Operation *op, mlir::TypeRange types);

/// For each counter of a parallel loop, how many values it takes.
Sizes countIterations(mlir::ImplicitLocOpBuilder &b,
                      mlir::LoopLikeOpInterface loop);
/// For each counter, how many of its values precede the present one.
Values numberIteration(mlir::ImplicitLocOpBuilder &b,
                       mlir::LoopLikeOpInterface loop);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_TAPE_H
