#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/analysis/Activity.h"

#include "mlir/IR/IRMapping.h"

namespace pipeline_run::differentiate {

/// The smallest set of a block's values from which its twin can cheaply
/// recompute all that it uses.
class Residuals {
public:
  /// `given` is a value that the twin can make by itself, or null.
  Residuals(mlir::Block &block, mlir::Block &twin,
            const ActivityAnalysis &activity, mlir::Block *lastingBlock,
            mlir::Value given = {});

  /// Recomputes the rest at `b`, and makes the twin use its own values.
  /// `restored` holds those for `stored` and for `given`.
  void rewire(Emitter &b, mlir::IRMapping &restored) const;

  llvm::SmallVector<mlir::Value> stored;

private:
  mlir::Block &block;
  llvm::SmallVector<mlir::OpOperand *> uses;
  llvm::DenseSet<mlir::Operation *> recomputed;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_RESIDUALS_H
