// Which values refer to memory, and which buffer a view belongs to.

#ifndef PIPELINE_RUN_PASSES_ANALYSIS_VIEWS_H
#define PIPELINE_RUN_PASSES_ANALYSIS_VIEWS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace pipeline_run {

/// Whether `value` is a memref, ranked or not.
inline bool isBuffer(mlir::Value value) {
  return mlir::isa<mlir::BaseMemRefType>(value.getType());
}

/// Whether `type` is an integer, index, float, complex number or vector.
inline bool isNumeric(mlir::Type type) {
  return type.isIntOrIndexOrFloat() ||
         mlir::isa<mlir::ComplexType, mlir::VectorType>(type);
}

/// Whether a value of `type` may refer to memory. Memrefs and pointers do, and
/// so may any type of another dialect.
inline bool isReference(mlir::Type type) {
  return !isNumeric(type) &&
         !mlir::isa<mlir::TensorType, mlir::FunctionType>(type);
}
inline bool isReference(mlir::Value value) {
  return isReference(value.getType());
}

/// The operand that `view` is always a part, a cast or another shape of, or
/// null if `view` is no view. Views of pointers count; slices of tensors don't.
mlir::OpOperand *getViewedOperand(mlir::Value view);

/// Follows `view` back to a value that is no view: an allocation, an argument,
/// the result of a call or of control flow. It stops early at a view for which
/// `stopAt` holds.
mlir::Value
getUnderlyingBuffer(mlir::Value view,
                    llvm::function_ref<bool(mlir::Value)> stopAt = nullptr);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_ANALYSIS_VIEWS_H
