#ifndef PIPELINE_RUN_PASSES_SUPPORT_OPS_H
#define PIPELINE_RUN_PASSES_SUPPORT_OPS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

// Queries and edits that apply to any op.

namespace pipeline_run {

/// The operands of `op`, and the outer values that its regions use.
llvm::SetVector<mlir::Value> getInputs(mlir::Operation *op);

inline void appendOperands(mlir::Operation *op, mlir::ValueRange operands) {
  op->insertOperands(op->getNumOperands(), operands);
}

/// `op` and the terminators of its regions, which are the ops that edges of its
/// control flow start from. Each region has one block at most.
llvm::SmallVector<mlir::Operation *> getBranchPoints(mlir::Operation *op);

/// Inserts before `op` the same op with further results of `types`. It takes
/// over the regions; replacing `op` is left to the caller.
mlir::Operation *createWithMoreResults(mlir::Operation *op,
                                       mlir::TypeRange types);

/// Erases the ops in `block`, at any depth, that have no effect and no use.
void eraseDeadOps(mlir::Block &block);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_OPS_H
