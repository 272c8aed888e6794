#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_STRUCTURED_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_STRUCTURED_H

#include "passes/differentiate/sweeps/ReverseSweep.h"
#include "passes/support/GenericBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace pipeline_run::differentiate {

/// How the points of a structured op's iteration space make up an output.
enum class OutputKind {
  /// It has no derivative.
  Inactive,
  /// Each point computes an element of its own.
  Pointwise,
  /// The points add terms to the init.
  Sum,
  /// The points compete with the init for the maximum or minimum.
  Extremum
};

/// The kind of each output, if the adjoint of `op` can be structured as well.
/// If it can't, the order of the points matters, and `op` has to be
/// differentiated as a nest of loops.
std::optional<llvm::SmallVector<OutputKind>>
classifyOutputs(mlir::linalg::LinalgOp op, const ActivityAnalysis &activity);

/// Emits the adjoint of an op that `classifyOutputs` accepts.
void reverseStructured(ReverseSweep &sweep, mlir::linalg::LinalgOp op);

/// Convolution and pooling read their input through windows, and their adjoints
/// add to its cotangent through the same subscripts. Windows that lie edge to
/// edge allow better: as the axes of a tensor of higher rank, they are written
/// in parallel.
///
///   (i, k) -> (2 * i + k)   =>   (i, k) -> (i, k), and then collapse_shape
class Tiling {
public:
  static std::optional<Tiling> match(mlir::linalg::LinalgOp op,
                                     mlir::OpOperand &input);

  /// Turns a tensor with the axes of `map` into one of the input's shape.
  mlir::Value untile(mlir::ImplicitLocOpBuilder &b, mlir::Value tiled,
                     llvm::ArrayRef<mlir::OpFoldResult> inputSizes) const;

  /// The input's map, with two subscripts for each windowed axis.
  mlir::AffineMap map;

private:
  llvm::SmallVector<mlir::ReassociationIndices> axes;
  mlir::RankedTensorType inputType;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_STRUCTURED_H
