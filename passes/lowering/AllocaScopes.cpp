// Scopes for stack memory that need no region.

#include "passes/lowering/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_INLINEALLOCASCOPESPASS
#include "passes/lowering/Passes.h.inc"

namespace {
struct InlineAllocaScopesPass
    : impl::InlineAllocaScopesPassBase<InlineAllocaScopesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](memref::AllocaScopeOp scope) {
      Block &body = scope.getBodyRegion().front();
      Operation *exit = body.getTerminator();
      rewriter.setInsertionPoint(scope);
      Value stack = LLVM::StackSaveOp::create(
          rewriter, scope.getLoc(), LLVM::LLVMPointerType::get(&getContext()));
      rewriter.inlineBlockBefore(&body, scope);
      LLVM::StackRestoreOp::create(rewriter, scope.getLoc(), stack);
      rewriter.replaceOp(scope, exit->getOperands());
      rewriter.eraseOp(exit);
    });
  }
};
} // namespace

} // namespace pipeline_run
