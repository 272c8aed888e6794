// What tape/UndoLog.cpp does for tensors, for buffers. Each write in the loop
// first saves what it overwrites, and its adjoint puts that back. So the
// adjoint of a read finds the buffer as the read did, and needs no copy of it:
//
//   scf.for %j {                      scf.for %j, last to first {
//     %c = f(%m)                        %m[:, %j] = tape[%j]
//     tape[%j] = %m[:, %j]              the adjoint of the write
//     %m[:, %j] = %c                    the adjoint of f, which reads %m
//   }                                 }
//                                     %m = its final contents

#include "passes/differentiate/rules/Loops.h"
#include "passes/differentiate/rules/Replay.h"
#include "passes/differentiate/tape/Residuals.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace pipeline_run::differentiate {

namespace {
/// How a loop touches the buffers that outlive it.
struct OuterAccesses {
  OuterAccesses(scf::ForOp loop, const ActivityAnalysis &activity);

  /// Whether each write can be undone.
  bool isUndoable = true;
  SmallVector<OpOperand *> writes;
  /// The reads that would no longer need a copy.
  SmallVector<OpOperand *> reads;
  double overwrittenBytes = 0, copiedBytes = 0;
};
} // namespace

/// The bytes that `use` touches in one trip of `loop`.
static double estimateTouched(OpOperand &use, scf::ForOp loop) {
  Operation *op = use.getOwner();
  auto type = cast<MemRefType>(use.get().getType());
  double bytes =
      estimateStorage(isa<memref::LoadOp, memref::StoreOp>(op)
                          ? type.getElementType()
                          : memref::getTensorTypeFromMemRefType(type));
  while ((op = op->getParentOp()) != loop)
    if (isa<LoopLikeOpInterface>(op))
      bytes *= estimateTrips(op);
  return bytes;
}

static bool writesThrough(OpOperand &use) {
  return llvm::any_of(getEffectInstances(use.getOwner()), [&](auto &instance) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(
               instance.getEffect()) &&
           instance.getValue() == use.get();
  });
}

OuterAccesses::OuterAccesses(scf::ForOp loop,
                             const ActivityAnalysis &activity) {
  DenseSet<Block *> writingBlocks;
  SmallVector<OpOperand *> candidates;
  auto visit = [&](OpOperand &use) {
    Operation *op = use.getOwner();
    Value root = getUnderlyingBuffer(use.get());
    if (!loop.isDefinedOutsideOfLoop(root)) {
      // Anything else may be an outer buffer by another name.
      isUndoable &= isa_and_present<memref::AllocOp, memref::AllocaOp>(
          root.getDefiningOp());
      return;
    }
    isUndoable &= isa<MemRefType>(use.get().getType()) && op != loop;
    if (!writesThrough(use)) {
      if (isa<memref::LoadOp, linalg::LinalgOp>(op) &&
          !activity.canReread(use.get(), op))
        candidates.push_back(&use);
      return;
    }
    writes.push_back(&use);
    for (; op != loop; op = op->getParentOp()) {
      writingBlocks.insert(op->getBlock());
      isUndoable &= isStructuredControlFlow(op->getParentOp());
    }
  };
  loop->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (isReference(use.get()))
        visit(use);
  });
  if (!isUndoable)
    return;

  for (OpOperand *write : writes)
    overwrittenBytes += estimateTouched(*write, loop);
  for (OpOperand *read : candidates) {
    // A load is repeated at the start of its block's adjoint, before any undo.
    Operation *op = read->getOwner();
    if (isa<memref::LoadOp>(op) ? writingBlocks.contains(op->getBlock())
                                : !activity.isActive(op))
      continue;
    reads.push_back(read);
    copiedBytes += estimateTouched(*read, loop);
  }
}

FailureOr<Values> reverseByRewinding(ReverseSweep &sweep, scf::ForOp &loop,
                                     ValueRange cotangents,
                                     function_ref<Values(ValueRange)> reverse) {
  ActivityAnalysis &activity = sweep.activity;
  OuterAccesses accesses(loop, activity);
  if (!accesses.isUndoable || accesses.writes.empty() ||
      accesses.copiedBytes <= 2 * accesses.overwrittenBytes ||
      !obstacleToReplay(sweep, loop).empty())
    return failure();
  remarkApplied(loop.getLoc(), passName,
                "the loop keeps only what it overwrites in its buffers");

  Values buffers = LoopMemory(loop, activity).written;
  Values overwrittenLater = llvm::filter_to_vector(buffers, [&](Value buffer) {
    return activity.mayChangeAfter(buffer, loop);
  });
  for (OpOperand *read : accesses.reads)
    activity.allowReread(read->get(), read->getOwner());
  for (OpOperand *write : accesses.writes) {
    sweep.undoneWrites[write->getOwner()].push_back(write);
    for (Operation *op = write->getOwner(); (op = op->getParentOp()) != loop;)
      activity.activate(op);
  }

  ImplicitLocOpBuilder &b = sweep.builder;
  ImplicitLocOpBuilder atExit(loop.getLoc(), loop.getContext());
  atExit.setInsertionPointAfter(loop);
  Values left = saveBuffers(atExit, overwrittenLater);
  Values finalContents = saveBuffers(b, buffers);
  restoreBuffers(b, left, overwrittenLater);
  llvm::SaveAndRestore exclusive(sweep.mayRestoreBuffers, false);
  Values before = reverse(cotangents);
  restoreBuffers(b, finalContents, buffers);
  return before;
}

} // namespace pipeline_run::differentiate
