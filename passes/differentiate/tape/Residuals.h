#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/analysis/Activity.h"

#include "mlir/IR/IRMapping.h"

namespace pipeline_run::differentiate {

/// The smallest set of a block's values from which its adjoint can cheaply
/// recompute all that it uses.
class Residuals {
public:
  /// `given` is a value that the adjoint can make by itself, or null.
  Residuals(mlir::Block &block, mlir::Block &adjoint,
            const ActivityAnalysis &activity, mlir::Block *sharedBlock,
            mlir::Value given = {});

  /// Recomputes the rest at `b`, and makes the adjoint use its own values.
  /// `restored` holds those for `stored` and for `given`.
  void rewire(mlir::ImplicitLocOpBuilder &b, mlir::IRMapping &restored) const;

  Values stored;

private:
  mlir::Block &block;
  llvm::SmallVector<mlir::OpOperand *> uses;
  llvm::DenseSet<mlir::Operation *> recomputed;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H
