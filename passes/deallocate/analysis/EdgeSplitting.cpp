#include "passes/deallocate/analysis/EdgeSplitting.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// Puts a block that only passes its arguments on in the way of `edge`.
static Block *splitEdge(BlockOperand &edge) {
  Block *target = edge.get();
  Location loc = edge.getOwner()->getLoc();
  OpBuilder builder(loc.getContext());
  Block *block = builder.createBlock(
      target, target->getArgumentTypes(),
      SmallVector<Location>(target->getNumArguments(), loc));
  cf::BranchOp::create(builder, loc, target, block->getArguments());
  edge.set(block);
  return block;
}

ScopedEdgeSplitting::ScopedEdgeSplitting(FunctionOpInterface function) {
  IRRewriter rewriter(function.getContext());

  SmallVector<BlockOperand *> edges;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::any_of(op->getRegions(), [](Region &region) {
          return llvm::hasNItemsOrMore(region, 2);
        }))
      (void)eraseUnreachableBlocks(rewriter, op->getRegions());
    if (isa<scf::IfOp, affine::AffineIfOp>(op) && op->getRegion(1).empty()) {
      elseBlocks.push_back(rewriter.createBlock(&op->getRegion(1)));
      rewriter.clone(op->getRegion(0).front().back());
    }
    if (!isa<cf::BranchOp>(op))
      for (BlockOperand &edge : op->getBlockOperands())
        if (!edge.get()->hasOneUse())
          edges.push_back(&edge);
  });
  for (BlockOperand *edge : edges)
    edgeBlocks.push_back(splitEdge(*edge));
}

ScopedEdgeSplitting::~ScopedEdgeSplitting() {
  for (Block *block : elseBlocks)
    if (llvm::hasSingleElement(*block) && block->back().getNumOperands() == 0)
      block->erase();
  for (Block *block : edgeBlocks) {
    Operation &branch = block->back();
    if (!llvm::hasSingleElement(*block) ||
        branch.getNumOperands() != block->getNumArguments())
      continue;
    block->replaceAllUsesWith(branch.getSuccessor(0));
    block->erase();
  }
}

} // namespace pipeline_run::deallocate
