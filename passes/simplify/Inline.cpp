// Inlines calls from the leaves of the call graph upwards.
//
//   func private @square(%x) { %y = mulf %x, %x; return %y }
//   %b = call @square(%a)                          =>   %b = mulf %a, %a
//
// Upstream's inliner has no limit, so functions that each call the next twice
// grow exponentially. Here a function is either moved into its only caller, or
// copied while it is small and holds few copies itself, and so the output is
// linear in the input.

#include "passes/simplify/Inline.h"

#include "passes/analysis/Calls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Inliner.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;

namespace pipeline_run {

/// Stack memory is released when its function returns, which an inlined body
/// never does.
static bool allocatesOnStack(FunctionOpInterface function) {
  return function
      ->walk([](MemoryEffectOpInterface op) {
        SmallVector<MemoryEffects::EffectInstance> effects;
        op.getEffectsOnResource(
            SideEffects::AutomaticAllocationScopeResource::get(), effects);
        return effects.empty() ? WalkResult::advance()
                               : WalkResult::interrupt();
      })
      .wasInterrupted();
}

static size_t countOps(FunctionOpInterface function) {
  size_t count = 0;
  function->walk([&](Operation *) { ++count; });
  return count;
}

/// Erases callers before their callees, whose last use they may hold.
static void eraseUnusedFunctions(Operation *root) {
  CallAnalysis calls(root);
  DenseSet<Operation *> erased;
  for (FunctionOpInterface function : llvm::reverse(calls.getCalleesFirst())) {
    if (!function.isPrivate() || calls.isAddressTaken(function) ||
        !llvm::all_of(calls.getCallSites(function),
                      [&](Operation *call) { return erased.contains(call); }))
      continue;
    function->walk([&](CallOpInterface call) { erased.insert(call); });
    function.erase();
  }
}

void inlineCalls(Operation *root, unsigned maxOps) {
  CallAnalysis calls(root);
  InlinerInterface interface(root->getContext());
  InlinerConfig config;
  DenseMap<Operation *, size_t> copiedInto;
  // By the time that a function's turn comes, its own calls are inlined, and
  // none of its callers has been copied.
  for (FunctionOpInterface callee : calls.getCalleesFirst()) {
    ArrayRef<Operation *> sites = calls.getCallSites(callee);
    bool isMoved = sites.size() == 1 && callee.isPrivate() &&
                   !calls.isAddressTaken(callee);
    if (sites.empty() || calls.isRecursive(callee) || allocatesOnStack(callee))
      continue;
    size_t copies = copiedInto.lookup(callee);
    size_t added = isMoved ? copies : countOps(callee);
    if (!isMoved && (added > maxOps || copies > maxOps / 8))
      continue;
    Region &body = callee.getFunctionBody();
    for (Operation *call : sites) {
      Operation *caller = call->getParentOfType<FunctionOpInterface>();
      // Symbols in the body must mean the same in the caller, and structured
      // control flow holds only one block.
      bool fits = caller && caller->getParentOp() == callee->getParentOp() &&
                  (body.hasOneBlock() || call->getParentOp() == caller);
      if (fits && succeeded(inlineCall(interface, config.getCloneCallback(),
                                       cast<CallOpInterface>(call),
                                       cast<CallableOpInterface>(*callee),
                                       &body, /*shouldClone=*/!isMoved))) {
        copiedInto[caller] += added;
        call->erase();
      }
    }
    if (body.empty())
      callee.erase();
  }
  eraseUnusedFunctions(root);
}

} // namespace pipeline_run
