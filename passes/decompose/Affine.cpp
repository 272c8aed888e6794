// Lowers the affine dialect with upstream's patterns, and mends their
// divisions.

#include "passes/decompose/Affine.h"

#include "passes/simplify/Conversion.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace pipeline_run {

// Upstream divides the magnitude of a negative dividend and then restores its
// sign, but the magnitude of the least integer is right only when it is read as
// unsigned:
//
//   %x ceildiv 10
//   =>
//   select %x <= 0, -(-%x divui 10), (%x - 1) divui 10 + 1
LogicalResult lowerAffine(Operation *root) {
  DenseSet<Operation *> usersDivisions;
  root->walk([&](arith::DivSIOp op) { usersDivisions.insert(op); });

  using namespace affine;
  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  if (failed(
          convertWithoutFolding(root, std::move(patterns), [](Operation *op) {
            return isa_and_present<AffineDialect>(op->getDialect()) &&
                   !isa<AffineDelinearizeIndexOp, AffineLinearizeIndexOp>(op);
          })))
    return failure();

  IRRewriter rewriter(root->getContext());
  root->walk([&](arith::DivSIOp op) {
    rewriter.setInsertionPoint(op);
    if (!usersDivisions.contains(op))
      rewriter.replaceOpWithNewOp<arith::DivUIOp>(op, op.getLhs(), op.getRhs());
  });
  return success();
}

} // namespace pipeline_run
