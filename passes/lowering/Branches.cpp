// Lowers `scf` to branches with upstream's patterns, in an order that keeps the
// time linear.
//
//   A                          A; cf.cond_br %c, ^then, ^rest
//   scf.if %c { B }    =>    ^then: B; cf.br ^rest
//   C                        ^rest: C
//
// Each pattern splits a block, which moves all the ops after the split. Going
// forwards, as `convert-scf-to-cf` does, moves the end of a long block once for
// each loop in it. Going backwards moves each op once.

#include "passes/lowering/Passes.h"
#include "passes/lowering/legalize/Rules.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_LOWERSCFPASS
#include "passes/lowering/Passes.h.inc"

namespace {
/// The ops that are yet to be lowered, with the next one last. A parallel loop
/// first becomes `scf.for` loops, which then join them.
struct StructuredOps : RewriterBase::Listener {
  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override {
    if (!from.isSet())
      add(op);
  }
  void add(Operation *op) {
    if (isa<scf::ExecuteRegionOp, scf::ForallOp, scf::ForOp, scf::IfOp,
            scf::IndexSwitchOp, scf::ParallelOp, scf::WhileOp>(op))
      stack.push_back(op);
  }

  SmallVector<Operation *> stack;
};

struct LowerSCFPass : impl::LowerSCFPassBase<LowerSCFPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    populateSCFToControlFlowConversionPatterns(set);
    patterns = std::move(set);
    return success();
  }

  void runOnOperation() override {
    StructuredOps pending;
    getOperation()->walk([&](Operation *op) { pending.add(op); });
    PatternRewriter rewriter(&getContext());
    rewriter.setListener(&pending);
    PatternApplicator applicator(patterns);
    applicator.applyDefaultCostModel();
    while (!pending.stack.empty()) {
      Operation *op = pending.stack.pop_back_val();
      rewriter.setInsertionPoint(op);
      auto loop = dyn_cast<scf::ForOp>(op);
      if ((loop && failed(legalize::rewrite(loop, rewriter))) ||
          failed(applicator.matchAndRewrite(op, rewriter))) {
        op->emitError() << "cannot lower '" << op->getName() << "' to branches";
        return signalPassFailure();
      }
    }
  }

  FrozenRewritePatternSet patterns;
};
} // namespace

} // namespace pipeline_run
