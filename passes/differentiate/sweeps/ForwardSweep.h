#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_FORWARDSWEEP_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_FORWARDSWEEP_H

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/Derivative.h"

namespace pipeline_run::differentiate {

/// Shadows by the reference that they belong to.
struct Shadows {
  llvm::DenseMap<mlir::Value, mlir::Value> byPrimal;
  /// Allocations that stand in for shadows that the caller didn't pass.
  llvm::SmallVector<mlir::Value> scratch;
};

/// Rewrites a function in place so that it computes tangents beside its values.
/// The tangent of a reference is its shadow.
class ForwardSweep {
public:
  enum class Extent {
    Everything,
    /// Only the shadows that can't be derived later; this prepares a function
    /// for the reverse sweep.
    EscapingShadows
  };

  ForwardSweep(mlir::func::FuncOp function, ActivityAnalysis &activity,
               Differentiator &differentiator, Extent extent)
      : builder(function.getLoc(), function.getContext()), activity(activity),
        differentiator(differentiator), extent(extent), function(function) {}

  /// Adds a tangent after each active argument and sweeps the body, leaving the
  /// results as they are.
  void run(const Signature &signature);

  void sweep(mlir::Block &block);

  /// Whether `value` gets a tangent in this sweep.
  bool carries(mlir::Value value) const;

  /// The tangent of `value`, which is a new zero if it has none.
  mlir::Value tangentOf(mlir::Value value);
  void setTangent(mlir::Value value, mlir::Value tangent) {
    shadows.byPrimal[value] = tangent;
  }

  Emitter builder;
  ActivityAnalysis &activity;
  Differentiator &differentiator;
  const Extent extent;
  Shadows shadows;

private:
  bool concerns(mlir::Operation *op) const;

  mlir::func::FuncOp function;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_FORWARDSWEEP_H
