#ifndef PIPELINE_RUN_PASSES_SUPPORT_BUILDERS_H
#define PIPELINE_RUN_PASSES_SUPPORT_BUILDERS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

// Builders for numbers and structured control flow. Each emits at the insertion
// point of `b`. While a callback runs, `b` stands in the region that it fills.

namespace pipeline_run {

using Sizes = llvm::SmallVector<mlir::OpFoldResult>;
using Values = llvm::SmallVector<mlir::Value>;

/// `type`, a scalar or a vector, with other elements.
inline mlir::Type withElements(mlir::Type type, mlir::Type element) {
  auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// The number `value` as a scalar or vector of `type`.
mlir::Value createConstant(mlir::ImplicitLocOpBuilder &b, mlir::Type type,
                           double value);
mlir::Value createIndex(mlir::ImplicitLocOpBuilder &b, int64_t value);
mlir::Value asValue(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult index);
Values asValues(mlir::ImplicitLocOpBuilder &b,
                llvm::ArrayRef<mlir::OpFoldResult> indices);

/// `lhs + rhs`, for numbers of any kind and for vectors and tensors of them.
mlir::Value createAdd(mlir::ImplicitLocOpBuilder &b, mlir::Value lhs,
                      mlir::Value rhs);

/// Extends or rounds the floats in `value` to give `type`, of the same shape.
mlir::Value createFloatCast(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                            mlir::Type type);

/// Maps the induction variable and the carried values to the next such values.
using LoopBody = llvm::function_ref<Values(mlir::Value, mlir::ValueRange)>;

mlir::scf::ForOp createFor(mlir::ImplicitLocOpBuilder &b, mlir::Value lower,
                           mlir::Value upper, mlir::Value step,
                           mlir::ValueRange inits, LoopBody body);
/// The results of a loop from 0 to `count`.
Values createFor(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult count,
                 mlir::ValueRange inits, LoopBody body);

/// The result of loops over all indices below `counts`, which carry one value.
mlir::Value
createLoopNest(mlir::ImplicitLocOpBuilder &b,
               llvm::ArrayRef<mlir::OpFoldResult> counts, mlir::Value init,
               llvm::function_ref<mlir::Value(Values, mlir::Value)> body);

/// An `scf.if` that yields what `then` builds, or else `otherwise`.
Values createIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                mlir::ValueRange otherwise, llvm::function_ref<Values()> then);
/// An `scf.if` without results. For a constant condition, just the branch.
void createIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
              llvm::function_ref<void()> then,
              llvm::function_ref<void()> otherwise = nullptr);

/// How often an `scf.for` with these bounds runs its body, as an `index`. It is
/// exact even if `upper - lower` or the last increment overflows their type.
mlir::Value createTripCount(mlir::ImplicitLocOpBuilder &b, mlir::Value lower,
                            mlir::Value upper, mlir::Value step,
                            bool isUnsigned);
/// The induction variable of such a loop after `trips` trips, an `index`.
mlir::Value createInductionValue(mlir::ImplicitLocOpBuilder &b,
                                 mlir::Value lower, mlir::Value step,
                                 mlir::Value trips);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_BUILDERS_H
