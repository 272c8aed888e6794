#include "passes/simplify/Simplify.h"

#include "passes/simplify/Hazards.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace pipeline_run {

RewritePatternSet getCanonicalizationPatterns(MLIRContext *context) {
  RewritePatternSet patterns(context);
  for (Dialect *dialect : context->getLoadedDialects())
    dialect->getCanonicalizationPatterns(patterns);
  for (RegisteredOperationName op : context->getRegisteredOperations())
    op.getCanonicalizationPatterns(patterns, context);
  return patterns;
}

namespace {
/// Does for one op what the greedy driver would: folds it, or else applies the
/// best pattern. As the driver's only pattern, it can refuse an op for all.
class SimplifyUnlessHazardous : public RewritePattern {
public:
  SimplifyUnlessHazardous(MLIRContext *context, PatternApplicator &applicator)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context),
        applicator(applicator) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (isHazardous(op))
      return failure();
    SmallVector<Value> folded;
    if (failed(rewriter.tryFold(op, folded)))
      return applicator.matchAndRewrite(op, rewriter);
    // Without results, the fold has changed the op in place.
    if (folded.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, folded);
    return success();
  }

private:
  PatternApplicator &applicator;
};
} // namespace

void simplifySafely(Operation *root, const FrozenRewritePatternSet &patterns) {
  PatternApplicator applicator(patterns);
  applicator.applyDefaultCostModel();
  RewritePatternSet guarded(root->getContext());
  guarded.add<SimplifyUnlessHazardous>(root->getContext(), applicator);

  GreedyRewriteConfig config;
  config.enableFolding(false).setUseTopDownTraversal();
  config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
  // IR that is still changing at the driver's limit is valid all the same.
  (void)applyPatternsGreedily(root, std::move(guarded), config);
}

/// A `linalg.index` belongs to the nearest linalg op, but has no operand that
/// says so. So CSE would replace `%j` with `%i`:
///
///   linalg.generic {
///     %i = linalg.index 0
///     linalg.generic { %j = linalg.index 0 ... }
///   }
///
/// While CSE runs, each inner one carries its depth as an attribute.
bool eliminateCommonSubexpressions(Operation *root) {
  IRRewriter rewriter(root->getContext());
  StringAttr depthMark = rewriter.getStringAttr("pipeline_run.depth");
  bool isMarked = false;
  root->walk([&](linalg::IndexOp index) {
    unsigned depth = 0;
    for (Operation *op = index->getParentOp();
         (op = op->getParentOfType<linalg::LinalgOp>());)
      ++depth;
    if (depth > 0)
      index->setDiscardableAttr(depthMark, rewriter.getIndexAttr(depth));
    isMarked |= depth > 0;
  });

  DominanceInfo dominance;
  bool changed = false;
  eliminateCommonSubExpressions(rewriter, dominance, root, &changed);

  if (isMarked)
    root->walk(
        [&](linalg::IndexOp op) { op->removeDiscardableAttr(depthMark); });
  return changed;
}

} // namespace pipeline_run
