// Questions about tensors that all phases ask.

#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_TENSORS_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_TENSORS_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace pipeline_run::bufferize {

inline bool isTensor(mlir::Value value) {
  return llvm::isa<mlir::TensorType>(value.getType());
}

/// Whether `op` takes or gives a tensor.
inline bool hasTensors(mlir::Operation *op) {
  return llvm::any_of(op->getOperands(), isTensor) ||
         llvm::any_of(op->getResults(), isTensor);
}

/// Whether two slices have the same offsets, sizes and strides for certain.
bool haveSameBounds(mlir::Operation *slice, mlir::Operation *other);

/// Visits the ops in `unit`, each after those in its regions. A unit is a
/// function, or the code of a module that stands outside all functions.
void walkUnit(mlir::Operation *unit,
              llvm::function_ref<void(mlir::Operation *)> visit);

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_TENSORS_H
