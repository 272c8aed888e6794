#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_REVERSESWEEP_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_REVERSESWEEP_H

#include "passes/differentiate/sweeps/ForwardSweep.h"
#include "passes/differentiate/tape/Tape.h"

namespace pipeline_run::differentiate {

/// Emits the adjoint of a function, last op first.
///
/// Each primal block gets an adjoint block. Rules use primal values there as if
/// they were in scope; once the adjoint block is complete, `Tape` makes it so.
///
/// A cotangent has the `getCotangentType` of its value. A shadow holds the
/// cotangent of what its buffer held at the point that the sweep has reached:
/// the adjoint of a read adds to it, and that of a write takes from it and
/// leaves zero.
class ReverseSweep {
public:
  ReverseSweep(ForwardSweep &prepared, mlir::Block *sharedBlock)
      : builder(prepared.builder), activity(prepared.activity),
        differentiator(prepared.differentiator), tape(activity, sharedBlock),
        shadows(std::move(prepared.shadows.byPrimal)) {}

  /// Emits the adjoints of `ops`, which belong to one block, where the builder
  /// stands. The cotangents of those for which `isLeft` holds are left to the
  /// caller.
  void sweep(llvm::iterator_range<mlir::Block::iterator> ops,
             llvm::function_ref<bool(mlir::Operation *)> isLeft = nullptr);
  void sweep(mlir::Block &block) { sweep({block.begin(), block.end()}); }

  /// Whether `value` has a cotangent, as opposed to none or a shadow.
  bool carries(mlir::Value value) const {
    return activity.isActive(value) && !isReference(value);
  }

  /// Removes and returns what has been accumulated for `value`: null if nothing
  /// has been.
  mlir::Value take(mlir::Value value);
  mlir::Value takeOrZero(mlir::Value value);
  Values takeAll(mlir::ValueRange values);
  /// The same, rounded to the type of `value`.
  mlir::Value takeInOwnType(mlir::Value value) {
    return createFloatCast(builder, takeOrZero(value), value.getType());
  }

  /// Adds to the cotangent of `value`, if it has one and `term` is not null.
  void accumulate(mlir::Value value, mlir::Value term);

  /// The same for several. Later entries go first, so that a running sum is
  /// resumed before anything else is added to it.
  void accumulateAll(llvm::ArrayRef<mlir::Value> values,
                     mlir::ValueRange terms);

  /// The shadow of an active reference.
  mlir::Value getShadow(mlir::Value reference);

  /// Adds `term` to one element of the shadow of `buffer`.
  void addToShadow(mlir::Value buffer, mlir::ValueRange at, mlir::Value term);
  /// Adds the buffer `terms` to all of it.
  void addToShadow(mlir::Value buffer, mlir::Value terms);

  /// Frees the shadow of an allocation, if it was ever needed.
  void releaseShadow(mlir::Value allocation);

  /// The sizes of `value`, taken where it is defined, so that using them does
  /// not keep all of it.
  Sizes getPrimalSizes(mlir::Value value);

  mlir::ImplicitLocOpBuilder builder;
  ActivityAnalysis &activity;
  Differentiator &differentiator;
  Tape tape;
  /// How many loops the sweep is inside of.
  unsigned loopDepth = 0;
  /// Whether an adjoint may put old contents back into the primal's buffers. It
  /// may not where other iterations run beside it, or an outer loop does so.
  bool mayRestoreBuffers = true;
  /// The loads whose adjoints have to add atomically.
  llvm::DenseSet<mlir::Operation *> contendedLoads;
  /// The buffers that ops write to, if the adjoint has to undo that.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::OpOperand *, 1>>
      undoneWrites;

private:
  void undoWrite(mlir::OpOperand &written);
  mlir::Value getCompensation(mlir::Value buffer);

  llvm::DenseMap<mlir::Value, mlir::Value> cotangents, shadows;
  /// By buffer, and by the adjoint loop that each lasts for.
  llvm::DenseMap<std::pair<mlir::Value, mlir::Operation *>, mlir::Value>
      compensations;
  llvm::DenseMap<mlir::Block *, mlir::Block *> adjointBlocks;
};

/// A new buffer of zeros like the one that `op` allocates or names.
mlir::Value allocateShadow(mlir::ImplicitLocOpBuilder &b, mlir::Operation *op);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_REVERSESWEEP_H
