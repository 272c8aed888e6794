#include "passes/lowering/legalize/Rules.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace pipeline_run::legalize {

/// Whether adding the step to the last counter may overflow.
static bool counterMayWrap(scf::ForOp loop) {
  APInt step, upper;
  if (!matchPattern(loop.getStep(), m_ConstantInt(&step)))
    return true;
  if (step.isOne())
    return false;
  // No dimension of a buffer comes near the largest index.
  if (loop.getUpperBound().getDefiningOp<memref::DimOp>())
    return step.getActiveBits() > 62;
  if (!matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)))
    return true;
  bool overflows = false;
  (void)(loop.getUnsignedCmp() ? upper.uadd_ov(step - 1, overflows)
                               : upper.sadd_ov(step - 1, overflows));
  return overflows;
}

/// Upstream adds the step and then compares, so a counter that wraps starts
/// over. Count the trips instead, whose number always fits when it is unsigned:
///
///   scf.for %i = %lower to %upper step %step
///   =>
///   %trips = %lower < %upper ? (%upper - %lower - 1) /u %step + 1 : 0
///   scf.for unsigned %trip = 0 to %trips step 1
///     %i = %lower + %trip * %step
LogicalResult rewrite(scf::ForOp op, RewriterBase &rewriter) {
  if (!counterMayWrap(op))
    return success();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value lower = op.getLowerBound(), upper = op.getUpperBound(),
        step = op.getStep();
  Value zero =
      arith::ConstantOp::create(b, b.getIntegerAttr(step.getType(), 0));
  Value one = arith::ConstantOp::create(b, b.getIntegerAttr(step.getType(), 1));
  Value runs =
      arith::CmpIOp::create(b,
                            op.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                                : arith::CmpIPredicate::slt,
                            lower, upper);
  Value span =
      arith::SubIOp::create(b, arith::SubIOp::create(b, upper, lower), one);
  // A loop that doesn't run may well have a step of 0.
  Value laterTrips =
      arith::DivUIOp::create(b, span, arith::MaxUIOp::create(b, step, one));
  Value trips = arith::SelectOp::create(
      b, runs, arith::AddIOp::create(b, laterTrips, one), zero);
  op.setLowerBound(zero);
  op.setUpperBound(trips);
  op.setStep(one);
  op.setUnsignedCmp(true);

  b.setInsertionPointToStart(op.getBody());
  auto distance = arith::MulIOp::create(b, op.getInductionVar(), step);
  op.getInductionVar().replaceAllUsesExcept(
      arith::AddIOp::create(b, lower, distance), distance);
  return success();
}

/// Upstream compares only the low 32 bits of the index.
///
///   scf.index_switch %i case 2 { A } default { B }
///   =>
///   scf.execute_region { cf.switch %i : i64, [default: ^b, 2: ^a]  ^a: A  ^b:
///   B }
LogicalResult rewrite(scf::IndexSwitchOp op, RewriterBase &rewriter) {
  Location loc = op.getLoc();
  auto lowered =
      scf::ExecuteRegionOp::create(rewriter, loc, op.getResultTypes());
  Region &body = lowered.getRegion();
  rewriter.createBlock(&body);
  auto moveIn = [&](Region &region) {
    rewriter.inlineRegionBefore(region, body, body.end());
    return &body.back();
  };
  SmallVector<Block *> cases = llvm::map_to_vector(op.getCaseRegions(), moveIn);
  SmallVector<APInt> labels =
      llvm::map_to_vector(op.getCases(), [](int64_t label) {
        return APInt(64, label, /*isSigned=*/true);
      });
  Value selector = arith::IndexCastOp::create(
      rewriter, loc, rewriter.getI64Type(), op.getArg());
  cf::SwitchOp::create(rewriter, loc, selector, moveIn(op.getDefaultRegion()),
                       ValueRange(), labels, cases,
                       SmallVector<ValueRange>(cases.size()));
  rewriter.replaceOp(op, lowered);
  return success();
}

} // namespace pipeline_run::legalize
