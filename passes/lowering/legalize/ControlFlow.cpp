#include "passes/lowering/legalize/Rules.h"
#include "passes/support/Builders.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace pipeline_run::legalize {

/// Upstream drops `no_inline`, but hands `passthrough` on to LLVM.
///
///   func.func @f() attributes {no_inline}
///   =>
///   func.func @f() attributes {no_inline, passthrough = ["noinline"]}
LogicalResult rewrite(func::FuncOp op, RewriterBase &rewriter) {
  if (!op.getNoInline())
    return success();
  SetVector<Attribute> passed;
  if (auto given = op->getAttrOfType<ArrayAttr>("passthrough"))
    passed.insert_range(given);
  // LLVM refuses a function that has both.
  if (!passed.contains(rewriter.getStringAttr("alwaysinline")))
    passed.insert(rewriter.getStringAttr("noinline"));
  op->setAttr("passthrough", rewriter.getArrayAttr(passed.getArrayRef()));
  return success();
}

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
///   scf.for unsigned %trip = 0 to %trips step 1
///     %i = %lower + %trip * %step
LogicalResult rewrite(scf::ForOp op, RewriterBase &rewriter) {
  if (!counterMayWrap(op))
    return success();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value lower = op.getLowerBound(), step = op.getStep();
  op.setUpperBound(
      createTripCount(b, lower, op.getUpperBound(), step, op.getUnsignedCmp()));
  op.setLowerBound(createIndex(b, 0));
  op.setStep(createIndex(b, 1));
  op.setUnsignedCmp(true);

  Block *body = op.getBody();
  Value trip = body->insertArgument(0u, b.getIndexType(), op.getLoc());
  b.setInsertionPointToStart(body);
  body->getArgument(1).replaceAllUsesWith(
      createInductionValue(b, lower, step, trip));
  body->eraseArgument(1);
  return success();
}

/// Upstream compares only the low 32 bits of the index.
///
///   scf.index_switch %i case 2 { A } default { B }
///   =>
///   scf.execute_region {
///     cf.switch %i : i64, [default: ^b, 2: ^a]
///   ^a: A
///   ^b: B
///   }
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
