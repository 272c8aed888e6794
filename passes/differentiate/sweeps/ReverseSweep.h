#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_REVERSESWEEP_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_REVERSESWEEP_H

#include "passes/differentiate/sweeps/ForwardSweep.h"
#include "passes/differentiate/tape/Tape.h"

namespace pipeline_run::differentiate {

/// Emits the adjoint of a function, last op first.
///
/// Each block of the function gets a twin that holds the adjoints of its ops.
/// Rules use the values of the block in the twin as if they were in scope
/// there; once the twin is complete, `Tape` makes that true.
class ReverseSweep {
public:
  ReverseSweep(ForwardSweep &prepared, mlir::Block *lastingBlock)
      : builder(prepared.builder), activity(prepared.activity),
        differentiator(prepared.differentiator), tape(activity, lastingBlock),
        shadows(std::move(prepared.shadows.byPrimal)) {}

  /// Emits the adjoints of `ops`, which belong to one block, where the builder
  /// stands.
  void sweep(llvm::iterator_range<mlir::Block::iterator> ops);
  void sweep(mlir::Block &block) { sweep({block.begin(), block.end()}); }

  /// Whether `value` has a cotangent, as opposed to none or a shadow.
  bool carries(mlir::Value value) const {
    return activity.isActive(value) && !isReference(value);
  }

  /// Removes and returns what has been accumulated for `value`: null if nothing
  /// has been.
  mlir::Value take(mlir::Value value);
  mlir::Value takeOrZero(mlir::Value value);

  /// Adds to the cotangent of `value`, if it has one and `term` is not null.
  void accumulate(mlir::Value value, mlir::Value term);

  /// The shadow of an active reference.
  mlir::Value shadowOf(mlir::Value reference);

  /// Frees the shadow of an allocation, if it was ever needed.
  void releaseShadow(mlir::Value allocation);

  /// The sizes of `value`, taken where it is defined, so that using them does
  /// not keep all of it.
  Sizes primalSizes(mlir::Value value);

  Emitter builder;
  ActivityAnalysis &activity;
  Differentiator &differentiator;
  Tape tape;
  /// How many loops the sweep is inside of.
  unsigned loopDepth = 0;

private:
  llvm::DenseMap<mlir::Value, mlir::Value> cotangents, shadows;
  llvm::DenseMap<mlir::Block *, mlir::Block *> twins;
};

/// A new buffer of zeros like the one that `op` allocates or names.
mlir::Value allocateShadow(Emitter &b, mlir::Operation *op);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_REVERSESWEEP_H
