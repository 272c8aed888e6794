#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_IDENTITIES_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_IDENTITIES_H

#include "mlir/IR/Operation.h"

namespace pipeline_run::bufferize {

/// Finds the tensors that are certain to be the very same buffer, once all
/// copies are explicit. The analysis knows only which ones may be.
class Identities {
public:
  /// Also erases each `insert_slice` whose source is already in its place.
  explicit Identities(mlir::Operation *unit);

  /// The operand of a loop whose buffer `input`, one of its block arguments or
  /// results, is on every trip. Null if there is none.
  mlir::OpOperand *getInvariantInit(mlir::Value input) const {
    return invariantInits.lookup(input);
  }

private:
  /// The first tensor that had the buffer of `tensor`.
  mlir::Value getOrigin(mlir::Value tensor) const {
    return origins.lookup_or(tensor, tensor);
  }
  mlir::OpOperand *findSoleSource(mlir::Value input, mlir::Operation *op) const;
  void visit(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, mlir::Value> origins;
  llvm::DenseMap<mlir::Value, mlir::OpOperand *> invariantInits;
};

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_IDENTITIES_H
