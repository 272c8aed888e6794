#include "passes/cpu/Transforms.h"
#include "passes/rematerialize/FusedOp.h"
#include "passes/rematerialize/Legality.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using linalg::LinalgOp;
using pipeline_run::rematerialize::FusedOp;

namespace pipeline_run::cpu {

constexpr StringLiteral passName = "cpu-fuse";

/// Whether `op` only moves the elements of one tensor.
static bool isRearrangement(LinalgOp op) {
  return !rematerialize::findProducerObstacle(op) &&
         op.getNumDpsInputs() == 1 && op.getNumDpsInits() == 1 &&
         !op.isScalar(op.getDpsInputOperand(0)) &&
         op.getBlock()->front().getOperands() ==
             ValueRange(op.getBlock()->getArgument(0)) &&
         llvm::hasSingleElement(*op.getBlock());
}

/// The contraction kernel takes any layout, so it needs no rearranged copy.
static void readThroughRearrangements(RewriterBase &rewriter, LinalgOp op) {
  if (!rematerialize::isContraction(op) || rematerialize::findObstacle(op))
    return;
  for (Value input : op.getDpsInputs()) {
    auto producer = input.getDefiningOp<LinalgOp>();
    if (!producer || !isRearrangement(producer) ||
        llvm::is_contained(op.getDpsInits(), input))
      continue;
    remarkApplied(producer.getLoc(), passName,
                  "folded " + producer->getName().getStringRef() + " into " +
                      op->getName().getStringRef());
    rewriter.setInsertionPoint(op);
    LinalgOp fused = FusedOp::recompute(producer, op).commit(rewriter);
    if (producer->use_empty())
      rewriter.eraseOp(producer);
    return readThroughRearrangements(rewriter, fused);
  }
}

/// Rebuilds, right before `op`, each destination that is only filled or empty.
/// One that is shared would be copied, and one made early would go cold.
static void privatizeDestinations(RewriterBase &rewriter, LinalgOp op) {
  rewriter.setInsertionPoint(op);
  for (OpOperand &init : op.getDpsInitsMutable()) {
    auto fill = init.get().getDefiningOp<linalg::FillOp>();
    Value blank = fill ? fill.getOutputs()[0] : init.get();
    auto empty = blank.getDefiningOp<tensor::EmptyOp>();
    if (!empty)
      continue;
    IRMapping copies;
    rewriter.clone(*empty, copies);
    if (fill)
      rewriter.clone(*fill, copies);
    init.set(copies.lookup(init.get()));
    if (fill && fill->use_empty())
      rewriter.eraseOp(fill);
    if (empty->use_empty())
      rewriter.eraseOp(empty);
  }
}

void fuse(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](LinalgOp op) { readThroughRearrangements(rewriter, op); });
  function.walk([&](LinalgOp op) { privatizeDestinations(rewriter, op); });
}

} // namespace pipeline_run::cpu
