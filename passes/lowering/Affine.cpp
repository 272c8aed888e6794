#include "passes/lowering/Affine.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace pipeline_run {

LogicalResult lowerAffine(func::FuncOp function) {
  using namespace affine;
  ConversionTarget target(*function.getContext());
  target.addIllegalOp<AffineApplyOp, AffineDmaStartOp, AffineDmaWaitOp,
                      AffineForOp, AffineIfOp, AffineLoadOp, AffineMaxOp,
                      AffineMinOp, AffineParallelOp, AffinePrefetchOp,
                      AffineStoreOp, AffineVectorLoadOp, AffineVectorStoreOp,
                      AffineYieldOp>();
  target.addLegalDialect<arith::ArithDialect, memref::MemRefDialect,
                         scf::SCFDialect, vector::VectorDialect>();
  RewritePatternSet patterns(function.getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  return applyPartialConversion(function, target, std::move(patterns));
}

} // namespace pipeline_run
