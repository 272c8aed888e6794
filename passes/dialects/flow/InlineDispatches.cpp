// A dispatch region marks the ops that are to become one kernel. Where nothing
// will make kernels, the ops take its place:
//
//   %r = flow.dispatch.region {
//     %y = linalg.exp ins(%x)      =>    %r = linalg.exp ins(%x)
//     flow.return %y
//   }

#include "passes/Registration.h"
#include "passes/dialects/flow/FlowOps.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_INLINEFLOWDISPATCHESPASS
#define GEN_PASS_REGISTRATION
#include "passes/dialects/flow/Passes.h.inc"

/// Goes by the op's name, so that it also serves a host's own `flow` dialect.
static WalkResult inlineIfDispatch(Operation *op) {
  if (op->getName().getStringRef() !=
      flow::DispatchRegionOp::getOperationName())
    return WalkResult::advance();
  if (op->getNumRegions() == 0 || !op->getRegion(0).hasOneBlock())
    return op->emitOpError("can be inlined only if its body is one block");

  IRRewriter rewriter(op);
  Block &body = op->getRegion(0).front();
  Operation *returned = body.getTerminator();
  rewriter.inlineBlockBefore(&body, op);
  rewriter.replaceOp(op, returned->getOperands());
  rewriter.eraseOp(returned);
  return WalkResult::advance();
}

namespace {
struct InlineFlowDispatchesPass
    : impl::InlineFlowDispatchesPassBase<InlineFlowDispatchesPass> {
  void runOnOperation() override {
    if (getOperation().walk(inlineIfDispatch).wasInterrupted())
      signalPassFailure();
  }
};
} // namespace

void registerFlow(DialectRegistry &registry) {
  if (!registry.getDialectAllocator(flow::FlowDialect::getDialectNamespace()))
    registry.insert<flow::FlowDialect>();
  registerFlowPasses();
}

} // namespace pipeline_run
