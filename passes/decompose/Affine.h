#ifndef PIPELINE_RUN_PASSES_DECOMPOSE_AFFINE_H
#define PIPELINE_RUN_PASSES_DECOMPOSE_AFFINE_H

#include "mlir/IR/Operation.h"

namespace pipeline_run {

/// Rewrites the `affine` control flow, accesses and maps in `root` as
/// `scf`, `memref`, `vector` and `arith` ops, whose dialects must be loaded.
mlir::LogicalResult lowerAffine(mlir::Operation *root);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_DECOMPOSE_AFFINE_H
