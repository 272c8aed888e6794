#ifndef PIPELINE_RUN_PASSES_LOWERING_AFFINE_H
#define PIPELINE_RUN_PASSES_LOWERING_AFFINE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace pipeline_run {

/// Rewrites the `affine` control flow, accesses and maps in `function` as
/// `scf`, `memref`, `vector` and `arith` ops, whose dialects must be loaded.
mlir::LogicalResult lowerAffine(mlir::func::FuncOp function);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_LOWERING_AFFINE_H
