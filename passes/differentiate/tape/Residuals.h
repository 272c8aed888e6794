#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/analysis/Activity.h"

#include "mlir/IR/IRMapping.h"

namespace pipeline_run::differentiate {

/// Roughly the bytes that storing a value of `type` takes.
double estimateStorage(mlir::Type type);
/// The trips of `loop`, or a guess.
double estimateTrips(mlir::Operation *loop);

/// The smallest set of a block's values from which its adjoint can cheaply
/// recompute all that it uses.
class Residuals {
public:
  /// `given` are values that the adjoint can make by itself.
  Residuals(mlir::Block &block, mlir::Block &adjoint,
            const ActivityAnalysis &activity, mlir::Block *sharedBlock,
            mlir::ValueRange given = {});

  /// Recomputes the rest at `b`, and makes the adjoint use its own values.
  /// `restored` holds those for `stored` and for `given`.
  void rewire(mlir::ImplicitLocOpBuilder &b, mlir::IRMapping &restored) const;

  Values stored;
  double storedBytes = 0;

private:
  mlir::Block &block;
  llvm::SmallVector<mlir::OpOperand *> uses;
  llvm::DenseSet<mlir::Operation *> recomputed;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H
