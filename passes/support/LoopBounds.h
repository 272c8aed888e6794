#ifndef PIPELINE_RUN_PASSES_SUPPORT_LOOPBOUNDS_H
#define PIPELINE_RUN_PASSES_SUPPORT_LOOPBOUNDS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace pipeline_run {

/// An operand of `op`, and an axis of it, whose size is the length of `loop`.
/// Upstream's `mapIterationSpaceDimToOperandDim` overlooks an operand that has
/// any other kind of subscript, as in `(i) -> (0, i)`.
inline std::pair<mlir::Value, unsigned> findLoopBound(mlir::linalg::LinalgOp op,
                                                      unsigned loop) {
  mlir::AffineExpr index = mlir::getAffineDimExpr(loop, op.getContext());
  for (mlir::OpOperand &operand : op->getOpOperands())
    if (auto axis =
            op.getMatchingIndexingMap(&operand).getResultPosition(index))
      return {operand.get(), *axis};
  llvm_unreachable("a verified op bounds all its loops");
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_LOOPBOUNDS_H
