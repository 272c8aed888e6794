// Runs each task where it is created. A task can wait only for tokens that
// exist before it, so that order is always a valid schedule. The program then
// needs no run-time library, and its buffers are freed like any others.
//
//   %done, %future = async.execute {        %square = arith.muli %x, %x
//     %square = arith.muli %x, %x      =>   use(%square)
//     async.yield %square
//   }
//   use(async.await %future)
//
// A future becomes its value. A token or a group becomes an unused i1.

#include "passes/lowering/Passes.h"
#include "passes/lowering/frontends/Functions.h"
#include "passes/lowering/frontends/Types.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_SERIALIZEASYNCPASS
#include "passes/lowering/Passes.h.inc"

static LogicalResult serialize(Operation *op, RewriterBase &rewriter) {
  auto withToken = [&](bool needsToken, ValueRange values) {
    SmallVector<Value> all(values);
    if (needsToken)
      all.insert(all.begin(),
                 arith::ConstantIntOp::create(rewriter, op->getLoc(), 1, 1));
    return all;
  };
  if (isa<async::AddToGroupOp>(op) && !op->use_empty())
    return emitError(op->getLoc())
           << "cannot lower 'async.add_to_group' when its result is used";

  llvm::TypeSwitch<Operation *>(op)
      .Case([&](async::ExecuteOp task) {
        Operation *yield = task.getBody()->getTerminator();
        rewriter.inlineBlockBefore(task.getBody(), task,
                                   task.getBodyOperands());
        rewriter.replaceOp(task, withToken(true, yield->getOperands()));
        rewriter.eraseOp(yield);
      })
      .Case([&](async::AwaitOp await) {
        rewriter.replaceOp(
            await, await->getOperands().take_front(await->getNumResults()));
      })
      .Case([&](async::CreateGroupOp group) {
        rewriter.replaceOp(group, withToken(true, {}));
      })
      .Case<async::AddToGroupOp, async::AwaitAllOp>(
          [&](Operation *op) { rewriter.eraseOp(op); })
      .Case([&](async::FuncOp function) {
        replaceWithFuncOp(function, rewriter);
      })
      .Case([&](async::CallOp call) {
        rewriter.replaceOpWithNewOp<func::CallOp>(
            call, call.getCallee(), call.getResultTypes(), call.getOperands());
      })
      .Case([&](async::ReturnOp exit) {
        rewriter.replaceOpWithNewOp<func::ReturnOp>(
            exit,
            withToken(exit.getParentOp().isStateful(), exit.getOperands()));
      });
  return success();
}

/// Ops of the run-time library may wait for work that comes later in the
/// program.
static bool usesRuntime(Operation *root) {
  return root
      ->walk([](Operation *op) {
        StringRef name = op->getName().getStringRef();
        return name.starts_with("async.runtime.") ||
                       name.starts_with("async.coro.")
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
struct SerializeAsyncPass : impl::SerializeAsyncPassBase<SerializeAsyncPass> {
  void runOnOperation() override {
    if (usesRuntime(getOperation()))
      return;
    IRRewriter rewriter(&getContext());
    WalkResult result = getOperation()->walk([&](Operation *op) -> WalkResult {
      rewriter.setInsertionPoint(op);
      return serialize(op, rewriter);
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    replaceTypes(getOperation(), [&](Type type) -> Type {
      while (auto future = dyn_cast<async::ValueType>(type))
        type = future.getValueType();
      return isa<async::TokenType, async::GroupType>(type)
                 ? rewriter.getI1Type()
                 : type;
    });
  }
};
} // namespace

} // namespace pipeline_run
