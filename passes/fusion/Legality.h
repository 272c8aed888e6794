// Which structured ops may be fused, and how to recognize a contraction.

#ifndef PIPELINE_RUN_PASSES_FUSION_LEGALITY_H
#define PIPELINE_RUN_PASSES_FUSION_LEGALITY_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include <optional>

namespace pipeline_run::fusion {

/// What stands in the way of a fusion, if anything, worded to follow the op as
/// its subject: "has side effects".
using Obstacle = std::optional<llvm::StringRef>;

/// Why `op` can take part in no fusion.
Obstacle findObstacle(mlir::linalg::LinalgOp op);

/// Why the elements of `producer`'s results can't be computed one at a time.
Obstacle findProducerObstacle(mlir::linalg::LinalgOp producer);

/// Whether `op` only moves the elements of one tensor.
bool isRearrangement(mlir::linalg::LinalgOp op);

/// Whether `op` would read the same values if it ran in the place of `later`.
/// It may not if it reads a buffer through `bufferization.to_tensor`.
bool canPostpone(mlir::Operation *op, mlir::Operation *later);

/// Whether `consumer` would still have the same loop bounds with `producer`
/// fused into it. A subscript that is a bare loop index makes the loop as long
/// as the operand, and composing two maps can give one by accident:
///
///   %w[i, j] = %x[i + j]      %x is longer than either loop
///   %y[i]    = %w[i, 0]       would become %y[i] = %x[i]
bool keepsLoopBounds(mlir::linalg::LinalgOp producer,
                     mlir::linalg::LinalgOp consumer);

/// Why `user` can't, or shouldn't, compute what it reads of `producer`.
Obstacle findConsumerObstacle(mlir::Operation *user,
                              mlir::linalg::LinalgOp producer);

/// The number that `value`, which the body of `op` uses, is known to be.
mlir::TypedAttr getConstantInBody(mlir::linalg::LinalgOp op, mlir::Value value);

/// A value in a body that depends on one input alone, through a chain of
/// elementwise ops whose other operands are constants.
struct Factor {
  static std::optional<Factor> match(mlir::linalg::LinalgOp op,
                                     mlir::Value value);

  mlir::OpOperand *input;
  /// From the input to the value.
  llvm::SmallVector<mlir::Operation *, 2> steps;
};

/// The factors `a` and `b`, of two inputs, if `op` yields `out + a * b`.
/// Otherwise empty.
llvm::SmallVector<Factor, 2> getFactors(mlir::linalg::LinalgOp op);

/// Whether `op` sums products of elements that it reads many times each, as
/// matrix products, convolutions and their adjoints do.
bool isContraction(mlir::linalg::LinalgOp op);

} // namespace pipeline_run::fusion

#endif // PIPELINE_RUN_PASSES_FUSION_LEGALITY_H
