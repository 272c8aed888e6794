#ifndef PIPELINE_RUN_PASSES_DECOMPOSE_REARRANGEMENTS_H
#define PIPELINE_RUN_PASSES_DECOMPOSE_REARRANGEMENTS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"

// Each replaces an op, at the rewriter's insertion point, with ops that move
// single elements or slices.

namespace pipeline_run {

void decompose(mlir::linalg::PackOp pack, mlir::RewriterBase &rewriter);
void decompose(mlir::linalg::UnPackOp unpack, mlir::RewriterBase &rewriter);
void decompose(mlir::tensor::ConcatOp concat, mlir::RewriterBase &rewriter);
void decompose(mlir::tensor::PadOp pad, mlir::RewriterBase &rewriter);
void decompose(mlir::tensor::GatherOp gather, mlir::RewriterBase &rewriter);
void decompose(mlir::tensor::ScatterOp scatter, mlir::RewriterBase &rewriter);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_DECOMPOSE_REARRANGEMENTS_H
