#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_FORWARDSWEEP_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_FORWARDSWEEP_H

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/Derivative.h"

namespace pipeline_run::differentiate {

/// Shadows by the reference that they belong to.
struct Shadows {
  llvm::DenseMap<mlir::Value, mlir::Value> byPrimal;
  /// Allocations that stand in for shadows that the caller didn't pass.
  Values scratch;
};

/// Rewrites a function in place so that it computes tangents beside its values.
/// The tangent of a reference is its shadow.
class ForwardSweep {
public:
  enum class Scope {
    Everything,
    /// Only the shadows of references that pass through control flow, calls or
    /// memory. This prepares for the reverse sweep, which derives all others.
    EscapingShadows
  };

  ForwardSweep(mlir::func::FuncOp function, ActivityAnalysis &activity,
               Differentiator &differentiator, Scope scope)
      : builder(function.getLoc(), function.getContext()), activity(activity),
        differentiator(differentiator), scope(scope), function(function) {}

  /// Adds a tangent after each active argument and sweeps the body, leaving the
  /// results as they are.
  void run(const Signature &signature);

  void sweep(mlir::Block &block);

  /// Whether `value` gets a tangent in this sweep.
  bool carries(mlir::Value value) const;

  /// The tangent of `value`, which is a new zero if it has none.
  mlir::Value getTangent(mlir::Value value);
  void setTangent(mlir::Value value, mlir::Value tangent) {
    shadows.byPrimal[value] = tangent;
  }

  mlir::ImplicitLocOpBuilder builder;
  ActivityAnalysis &activity;
  Differentiator &differentiator;
  const Scope scope;
  Shadows shadows;

private:
  bool needsRule(mlir::Operation *op) const;

  mlir::func::FuncOp function;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_SWEEPS_FORWARDSWEEP_H
