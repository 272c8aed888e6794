#ifndef PIPELINE_RUN_PASSES_DECOMPOSE_SCAN_H
#define PIPELINE_RUN_PASSES_DECOMPOSE_SCAN_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace pipeline_run {

/// Replaces a scan of a vector of fixed size with arithmetic on its rows, at
/// the rewriter's insertion point.
void decompose(mlir::vector::ScanOp op, mlir::RewriterBase &rewriter);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_DECOMPOSE_SCAN_H
