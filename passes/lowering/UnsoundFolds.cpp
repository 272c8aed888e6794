// Lowerings that stand in for upstream's where those would first fold an op to
// a wrong value. Nearly every upstream pass folds all the ops that it meets, so
// such an op must be gone before the first one runs.
//
//   %sum = complex.add %a, %b        // upstream: %r is %a, with no rounding
//   %r = complex.sub %sum, %b   =>   arith.addf and arith.subf on each part

#include "passes/lowering/Passes.h"
#include "passes/simplify/Conversion.h"
#include "passes/simplify/Hazards.h"

#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_AVOIDUNSOUNDFOLDSPASS
#define GEN_PASS_DEF_SAFEELEMENTWISETOLINALGPASS
#include "passes/lowering/Passes.h.inc"

static bool isComplexArithmetic(Operation *op) {
  return isa_and_present<complex::ComplexDialect>(op->getDialect()) &&
         !isa<complex::BitcastOp, complex::ConstantOp, complex::CreateOp,
              complex::ImOp, complex::ReOp>(op) &&
         !isInNamedLinalgOp(op);
}

static LogicalResult lowerComplexAndTosa(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  populateComplexToStandardConversionPatterns(patterns);
  TypeConverter converter;
  tosa::populateTosaTypeConversion(converter);
  tosa::populateTosaToLinalgConversionPatterns(converter, &patterns);
  return convertWithoutFolding(root, std::move(patterns), [](Operation *op) {
    return isComplexArithmetic(op) ||
           (isa_and_present<tosa::TosaDialect>(op->getDialect()) &&
            isHazardous(op));
  });
}

namespace {
struct AvoidUnsoundFoldsPass
    : impl::AvoidUnsoundFoldsPassBase<AvoidUnsoundFoldsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    bool needsConversion = false;
    getOperation()->walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      llvm::TypeSwitch<Operation *>(op)
          // Two truncations fold to one that keeps the flags of the second.
          .Case([](arith::TruncIOp op) {
            op.setOverflowFlags(arith::IntegerOverflowFlags::none);
          })
          // These negate the dividend, both when folded and when lowered.
          .Case([&](index::CeilDivSOp op) {
            rewriter.replaceOpWithNewOp<arith::CeilDivSIOp>(op, op.getLhs(),
                                                            op.getRhs());
          })
          .Case([&](index::FloorDivSOp op) {
            rewriter.replaceOpWithNewOp<arith::FloorDivSIOp>(op, op.getLhs(),
                                                             op.getRhs());
          })
          .Default([&](Operation *op) {
            needsConversion |=
                isa_and_present<complex::ComplexDialect, tosa::TosaDialect>(
                    op->getDialect());
          });
    });
    if (needsConversion && failed(lowerComplexAndTosa(getOperation())))
      signalPassFailure();
  }
};

/// `convert-elementwise-to-linalg` folds `%t - %t` to a constant even if the
/// shape is dynamic, which no constant's can be.
struct SafeElementwiseToLinalgPass
    : impl::SafeElementwiseToLinalgPassBase<SafeElementwiseToLinalgPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    if (failed(convertWithoutFolding(
            getOperation(), std::move(patterns), [](Operation *op) {
              return OpTrait::hasElementwiseMappableTraits(op) &&
                     llvm::all_of(op->getOperandTypes(),
                                  llvm::IsaPred<RankedTensorType>);
            })))
      signalPassFailure();
  }
};
} // namespace

} // namespace pipeline_run
