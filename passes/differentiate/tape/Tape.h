#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_TAPE_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_TAPE_H

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/analysis/Activity.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace pipeline_run::differentiate {

/// The trips of an `scf.for`, numbered from 0 as `index` values.
class Trips {
public:
  /// Counts them ahead of `loop`, and of as many loops around it as possible.
  explicit Trips(mlir::scf::ForOp loop);

  /// The number of the trip that is running.
  mlir::Value current(Emitter &b) const;
  /// The induction variable of trip `number`.
  mlir::Value inductionVar(Emitter &b, mlir::Value number) const;
  /// The trip that `twin`, which counts up from 0, is undoing.
  mlir::Value undoneBy(Emitter &b, mlir::scf::ForOp twin) const;

  mlir::scf::ForOp loop;
  mlir::Value count;
};

/// Brings values from a block to its twin, which holds the block's adjoint and
/// already uses them. Each value is either recomputed there or stored.
///
/// What holds the stored values is defined in the enclosing block and used in
/// the enclosing twin, so it is dealt with in turn when those are connected.
class Tape {
public:
  /// The values of `lastingBlock`, if there is one, are in scope in all twins.
  Tape(ActivityAnalysis &activity, mlir::Block *lastingBlock)
      : activity(activity), lastingBlock(lastingBlock) {}

  /// Announces that the body of `twin` is about to be built.
  void enterLoop(const Trips &trips, mlir::scf::ForOp twin) {
    loops.push_back({trips, twin});
  }

  /// Connects the loop entered last, through arrays with an element per trip.
  /// Returns the loop, which may have been replaced.
  mlir::scf::ForOp leaveLoop();

  /// Connects the regions of a conditional, through further results.
  void connectBranches(mlir::Operation *op, mlir::Operation *twin);

  /// Connects a block that runs an unknown number of times, through stacks.
  void connectByStack(mlir::Block &block, mlir::Block &twin);

  /// Whether `value` is in scope in all twins.
  bool lasts(mlir::Value value) const {
    return value.getParentBlock() == lastingBlock;
  }

private:
  struct Loop {
    Trips trips;
    mlir::scf::ForOp twin;
  };

  llvm::ArrayRef<Loop> rectangularNest() const;
  mlir::Value keepInBuffer(mlir::Value value, Emitter &save, Emitter &restore);

  ActivityAnalysis &activity;
  mlir::Block *lastingBlock;
  llvm::SmallVector<Loop> loops;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_TAPE_H
