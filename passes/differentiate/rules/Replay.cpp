#include "passes/differentiate/rules/Replay.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run::differentiate {

LoopMemory::LoopMemory(scf::ForOp loop, const ActivityAnalysis &activity) {
  bool mayBeAliased = false;
  auto visit = [&](OpOperand *use) {
    Value buffer = use->get();
    if (!isReference(buffer) || activity.canReread(buffer, use->getOwner()))
      return;
    changing.insert(buffer);
    if (!activity.isWritten(buffer))
      mayBeAliased = true;
    else if (!isa<memref::StoreOp>(use->getOwner()))
      read.insert(buffer);
  };
  visitUsedValuesDefinedAbove(loop.getRegion(), visit);
  for (OpOperand &init : loop.getInitArgsMutable())
    visit(&init);
  // A buffer that isn't written may lie in read-only memory. If it changes,
  // then as an alias of an argument that is.
  auto isWritten = [&](Value buffer) { return activity.isWritten(buffer); };
  if (mayBeAliased)
    read.insert_range(llvm::make_filter_range(
        loop->getParentOfType<func::FuncOp>().getArguments(), isWritten));
  changing.insert_range(read);
  written = llvm::filter_to_vector(changing, isWritten);
}

StringRef obstacleToReplay(ReverseSweep &sweep, scf::ForOp loop) {
  StringRef obstacle;
  loop.walk([&](Operation *op) {
    // A callee that is differentiated fills its tape each time that it runs.
    auto call = dyn_cast<func::CallOp>(op);
    if (call ? (sweep.activity.isActive(op) &&
                !sweep.differentiator.getCustomRule(op)) ||
                   !sweep.differentiator.isPure(call)
             : getOwnEffects(op).isGlobal &&
                   !isa<cf::AssertOp, tensor::ParallelInsertSliceOp>(op))
      obstacle = "it holds a call or an op with unknown effects";
    for (Value result : op->getResults())
      if (isReference(result) && !isRepeatableView(op) &&
          !isStructuredControlFlow(op) && sweep.activity.escapes(result))
        obstacle = "a buffer that it allocates or loads is passed on";
    if (isa<memref::GetGlobalOp>(op))
      obstacle = "it looks up a global";
  });
  SetVector<Value> buffers = LoopMemory(loop, sweep.activity).changing;
  auto isRestorable = [&](Value buffer) {
    return sweep.tape.isShared(buffer) && isa<MemRefType>(buffer.getType()) &&
           !isReference(getElementTypeOrSelf(buffer));
  };
  bool allSurvive = llvm::all_of(buffers, isRestorable);
  if (buffers.empty())
    return obstacle;
  if (!sweep.mayRestoreBuffers)
    return "an outer loop needs its buffers as they are";
  // Only frees outside of any region are postponed until after the adjoint.
  loop->getParentOfType<func::FuncOp>().walk([&](memref::DeallocOp free) {
    if (!isa<func::FuncOp>(free->getParentOp()))
      for (Value buffer : buffers)
        allSurvive &= !sweep.activity.inSameClass(buffer, free.getMemref());
  });
  return allSurvive ? obstacle
                    : "it uses a buffer that may be gone when the adjoint runs";
}

Values saveBuffers(ImplicitLocOpBuilder &b, ArrayRef<Value> buffers) {
  return llvm::map_to_vector(
      buffers, [&](Value buffer) { return copyToBuffer(b, buffer); });
}

void restoreBuffers(ImplicitLocOpBuilder &b, ArrayRef<Value> copies,
                    ArrayRef<Value> buffers) {
  for (auto [copy, buffer] : llvm::zip(copies, buffers)) {
    copyInto(b, copy, buffer);
    release(b, copy);
  }
}

} // namespace pipeline_run::differentiate
