// A tensor is a value, so crossing to or from a buffer copies.

#include "core/interpret/rules/Views.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bufferization;

namespace pipeline_run::interpret {
namespace {

void copyToNewBuffer(const Evaluation &e, Buffer::Kind kind) {
  const View &source = e.view(e.operand(0));
  View copy = e.allocate(kind, e.getOp()->getResult(0).getType(), source.sizes);
  e.copy(source, copy);
  e.set(std::move(copy));
}

/// Frees each owned buffer once, unless a retained memref takes it over.
void deallocate(DeallocOp op, const Evaluation &e) {
  llvm::SmallSetVector<Buffer *, 4> owned;
  for (auto [memref, condition] :
       llvm::zip(op.getMemrefs(), op.getConditions()))
    if (e.integer(condition, "a branch").isOne())
      owned.insert(e.view(memref).buffer.get());
  llvm::SmallPtrSet<Buffer *, 4> retained;
  for (auto [i, memref] : llvm::enumerate(op.getRetained())) {
    Buffer *buffer = e.view(memref).buffer.get();
    retained.insert(buffer);
    e.set(Scalar{owned.contains(buffer)}, i);
  }
  for (Buffer *buffer : owned)
    if (!retained.contains(buffer))
      e.machine.free(*buffer, op);
}

} // namespace

void addBufferizationRules(Rules &rules) {
  rules.addInert<DeallocTensorOp>();
  rules.add<AllocTensorOp>([](AllocTensorOp op, Evaluation e) {
    e.set(op.getCopy() ? e[op.getCopy()]
                       : e.create(e.getResultElement(),
                                  getShape(e, op.getDynamicSizes())));
  });
  rules.add<ToTensorOp>(
      [](ToTensorOp, Evaluation e) { e.set(e.clone(e.view(e.operand(0)))); });
  rules.add<ToBufferOp>([](ToBufferOp, Evaluation e) {
    copyToNewBuffer(e, Buffer::Kind::Value);
  });
  rules.add<CloneOp>(
      [](CloneOp, Evaluation e) { copyToNewBuffer(e, Buffer::Kind::Heap); });
  rules.add<MaterializeInDestinationOp>([](auto op, Evaluation e) {
    View destination = op->getNumResults() ? e.takeWritable(op.getDest())
                                           : e.view(op.getDest());
    e.copy(e.view(op.getSource()), destination);
    if (op->getNumResults())
      e.set(std::move(destination));
  });
  rules.add<DeallocOp>([](DeallocOp op, Evaluation e) { deallocate(op, e); });
}

} // namespace pipeline_run::interpret
