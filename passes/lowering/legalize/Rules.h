// Each function restates one op, at the rewriter's insertion point, if upstream
// would refuse it or lower it to something else.

#ifndef PIPELINE_RUN_PASSES_LOWERING_LEGALIZE_RULES_H
#define PIPELINE_RUN_PASSES_LOWERING_LEGALIZE_RULES_H

#include "passes/support/Builders.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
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
mlir::LogicalResult rewrite(mlir::func::FuncOp op,
                            mlir::RewriterBase &rewriter);
/// `lower-scf` applies this one, since it makes more such loops.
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
mlir::LogicalResult rewrite(mlir::memref::AtomicRMWOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::memref::GenericAtomicRMWOp op,
                            mlir::RewriterBase &rewriter);

// Reductions.cpp
mlir::LogicalResult rewrite(mlir::vector::ContractionOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::MaskOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::ReductionOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::ScanOp op,
                            mlir::RewriterBase &rewriter);

// SmallFloats.cpp
bool computesWithSmallFloats(mlir::Operation *op);
void emulateSmallFloats(mlir::Operation *op, mlir::RewriterBase &rewriter);

// Vectors.cpp
/// Has an op with one operand work on a vector of one dimension.
mlir::LogicalResult flattenOperand(mlir::Operation *op,
                                   mlir::RewriterBase &rewriter);
void unpackOddElements(mlir::Operation *op, mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::ExtractOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::InsertOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::LoadOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::MaskedLoadOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::MaskedStoreOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::ScatterOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::StoreOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::TransferReadOp op,
                            mlir::RewriterBase &rewriter);
mlir::LogicalResult rewrite(mlir::vector::TransferWriteOp op,
                            mlir::RewriterBase &rewriter);

} // namespace pipeline_run::legalize

#endif // PIPELINE_RUN_PASSES_LOWERING_LEGALIZE_RULES_H
