// Each function restates one op, at the rewriter's insertion point, if upstream
// would refuse it or lower it to something else.

#ifndef PIPELINE_RUN_PASSES_LOWERING_LEGALIZE_RULES_H
#define PIPELINE_RUN_PASSES_LOWERING_LEGALIZE_RULES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace pipeline_run::legalize {

// Arithmetic.cpp
mlir::LogicalResult rewrite(mlir::arith::TruncFOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::math::IPowIOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::math::FPowIOp op,
                            mlir::RewriterBase &rewriter);
/// Leaves `math.log1p` and `math.expm1` to libm, throughout `root`.
mlir::LogicalResult callLibmNearZero(mlir::Operation *root);

// ControlFlow.cpp
mlir::LogicalResult rewrite(mlir::scf::ForOp op, mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::scf::IndexSwitchOp op,
                            mlir::RewriterBase &rewriter);

// Memory.cpp
mlir::LogicalResult rewrite(mlir::memref::AllocOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::memref::AllocaOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::memref::DeallocOp op,
                            mlir::RewriterBase &rewriter);

// Vectors.cpp
mlir::LogicalResult rewrite(mlir::vector::ScanOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::TransferWriteOp op,
                            mlir::RewriterBase &rewriter);

} // namespace pipeline_run::legalize

#endif // PIPELINE_RUN_PASSES_LOWERING_LEGALIZE_RULES_H
