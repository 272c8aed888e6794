// Releases stack memory before the function returns. Upstream's lowering never
// does, so a loop that takes a little on each trip overflows the stack.
//
//   scf.for ... {                     scf.for ... {
//                                       %top = llvm.intr.stacksave
//     %scratch = memref.alloca()  =>    %scratch = memref.alloca()
//     ...                               ...
//                                       llvm.intr.stackrestore %top
//   }                                 }

#include "passes/analysis/ControlFlow.h"
#include "passes/analysis/Effects.h"
#include "passes/analysis/Views.h"
#include "passes/lowering/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_INLINEALLOCASCOPESPASS
#define GEN_PASS_DEF_RELEASESTACKINLOOPSPASS
#include "passes/lowering/Passes.h.inc"

/// Makes `block` leave the stack as it found it.
static void restoreStackAtEnd(Block &block, Location loc) {
  auto builder = OpBuilder::atBlockBegin(&block);
  Value top = LLVM::StackSaveOp::create(
      builder, loc, LLVM::LLVMPointerType::get(builder.getContext()));
  builder.setInsertionPoint(block.getTerminator());
  LLVM::StackRestoreOp::create(builder, loc, top);
}

/// Besides an alloca, that holds for an unranked memref that an op makes, whose
/// descriptor is on the stack.
static bool takesStack(OpResult result) {
  Operation *op = result.getOwner();
  return isa<memref::AllocaOp>(op) ||
         (isa<UnrankedMemRefType>(result.getType()) &&
          op->getNumRegions() == 0 && !isa<arith::SelectOp>(op));
}

static DenseSet<Block *> findBlocksInCycles(Region &region) {
  DenseSet<Block *> blocks;
  if (llvm::hasNItemsOrMore(region, 2))
    for (auto cycle = llvm::scc_begin(&region); !cycle.isAtEnd(); ++cycle)
      if (cycle.hasCycle())
        blocks.insert_range(*cycle);
  return blocks;
}

namespace {
struct ReleaseStackInLoopsPass
    : impl::ReleaseStackInLoopsPassBase<ReleaseStackInLoopsPass> {
  void runOnOperation() override {
    storesReferences =
        getOperation()
            ->walk([](Operation *op) {
              return llvm::any_of(op->getOpOperands(), isStoredInMemory)
                         ? WalkResult::interrupt()
                         : WalkResult::advance();
            })
            .wasInterrupted();
    releaseIn(getOperation());
  }

  /// Returns the values in `op` whose stack memory is still held when it ends.
  SmallVector<Value> releaseIn(Operation *op) {
    SmallVector<Value> held;
    for (Region &region : op->getRegions()) {
      DenseSet<Block *> cyclic = findBlocksInCycles(region);
      for (Block &block : region) {
        SmallVector<Value> taken;
        for (Operation &child : block) {
          taken.append(releaseIn(&child));
          llvm::copy_if(child.getResults(), std::back_inserter(taken),
                        takesStack);
        }
        bool repeats = isa<LoopLikeOpInterface>(op) || cyclic.contains(&block);
        // Such a loop ends the life of its allocas by definition.
        bool endsAllocas = op->hasTrait<OpTrait::AutomaticAllocationScope>() &&
                           region.hasOneBlock();
        if (repeats && !taken.empty() && llvm::all_of(taken, [&](Value value) {
              return (endsAllocas && value.getDefiningOp<memref::AllocaOp>()) ||
                     staysIn(value, block);
            }))
          restoreStackAtEnd(block, taken.front().getLoc());
        else
          held.append(taken);
      }
    }
    if (isa<FunctionOpInterface, memref::AllocaScopeOp>(op))
      held.clear();
    return held;
  }

  /// Whether nothing refers to the stack memory of `value` once `block` ends.
  bool staysIn(Value value, Block &block) const {
    // A ranked memref doesn't need the unranked one that it was cast from.
    bool isDescriptor = !value.getDefiningOp<memref::AllocaOp>();
    auto refersToIt = [&](Value other) {
      return isDescriptor ? isa<UnrankedMemRefType>(other.getType())
                          : isReference(other);
    };
    SetVector<Value> aliases;
    aliases.insert(value);
    for (size_t i = 0; i < aliases.size(); ++i)
      for (OpOperand &use : aliases[i].getUses()) {
        Operation *user = use.getOwner();
        Operation *ancestor = block.findAncestorOpInBlock(*user);
        if (!ancestor || user == block.getTerminator() ||
            isStoredInMemory(use) ||
            (storesReferences && isa<CallOpInterface>(user)) ||
            (!isDescriptor &&
             isa<memref::ExtractAlignedPointerAsIndexOp>(user)))
          return false;
        aliases.insert_range(getForwardedInputs(use));
        aliases.insert_range(
            llvm::make_filter_range(user->getResults(), refersToIt));
      }
    return true;
  }

  /// If not, a callee can't keep its arguments beyond the call.
  bool storesReferences = false;
};

/// A scope and an `scf` region both hold one block, which lowering either
/// splits.
struct InlineAllocaScopesPass
    : impl::InlineAllocaScopesPassBase<InlineAllocaScopesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](memref::AllocaScopeOp scope) {
      Block &body = scope.getBodyRegion().front();
      Operation *exit = body.getTerminator();
      restoreStackAtEnd(body, scope.getLoc());
      rewriter.inlineBlockBefore(&body, scope);
      rewriter.replaceOp(scope, exit->getOperands());
      rewriter.eraseOp(exit);
    });
  }
};
} // namespace

} // namespace pipeline_run
