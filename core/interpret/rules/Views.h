#ifndef PIPELINE_RUN_CORE_INTERPRET_RULES_VIEWS_H
#define PIPELINE_RUN_CORE_INTERPRET_RULES_VIEWS_H

// What tensors and memrefs have in common.

#include "core/interpret/Rules.h"

#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace pipeline_run::interpret {

/// The part of `whole` that the op's offsets, sizes and strides select, without
/// the unit dimensions that `type` lacks.
View selectSlice(const Evaluation &e, const View &whole, mlir::ShapedType type);

/// Splits each dimension into its group of those in `shape`.
View expandShape(const Evaluation &e, const View &view,
                 ArrayRef<mlir::ReassociationIndices> groups,
                 ArrayRef<int64_t> shape);
/// Joins each group of dimensions, which must be contiguous.
View collapseShape(const Evaluation &e, const View &view,
                   ArrayRef<mlir::ReassociationIndices> groups);
/// Gives the row-major `view` the shape that is listed in `shape`.
View reshape(const Evaluation &e, const View &view, const View &shape);

/// The size of the first operand in the dimension that the second names.
Datum getDimension(const Evaluation &e);

/// The result's shape, with the dynamic sizes from `sizes`.
inline Indices getShape(const Evaluation &e, mlir::OperandRange sizes) {
  return e.indices(e.getResultShape(), sizes);
}

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_RULES_VIEWS_H
