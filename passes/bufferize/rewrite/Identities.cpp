#include "passes/bufferize/rewrite/Identities.h"

#include "passes/analysis/ControlFlow.h"
#include "passes/bufferize/Tensors.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::bufferize {

Identities::Identities(Operation *unit) {
  SmallVector<Operation *> insertions;
  walkUnit(unit, [&](Operation *op) {
    if (hasTensors(op))
      visit(op);
    if (isa<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(op))
      insertions.push_back(op);
  });

  llvm::erase_if(insertions, [&](Operation *insertion) {
    auto slice = getOrigin(insertion->getOperand(0))
                     .getDefiningOp<tensor::ExtractSliceOp>();
    return !slice || !haveSameBounds(slice, insertion) ||
           getOrigin(slice.getSource()) != getOrigin(insertion->getOperand(1));
  });
  for (Operation *insertion : insertions) {
    for (Value result : insertion->getResults())
      result.replaceAllUsesWith(insertion->getOperand(1));
    insertion->erase();
  }
}

/// Follows `input` back along the edges of `op`. If every way leads to one
/// buffer from outside, returns an operand that brings it in.
OpOperand *Identities::findSoleSource(Value input, Operation *op) const {
  OpOperand *source = nullptr;
  llvm::SmallSetVector<Value, 4> inputs;
  inputs.insert(input);
  for (size_t i = 0; i < inputs.size(); ++i)
    for (OpOperand *operand : getIncomingOperands(inputs[i])) {
      Value origin = getOrigin(operand->get());
      Operation *owner = origin.getParentBlock()->getParentOp();
      if (owner == op && isa<BlockArgument>(origin))
        inputs.insert(origin);
      else if (op->isAncestor(owner) ||
               (source && getOrigin(source->get()) != origin))
        return nullptr;
      else
        source = operand;
    }
  return source;
}

void Identities::visit(Operation *op) {
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op)) {
    for (OpResult result : op->getResults())
      origins[result] = getOrigin(update.getTiedOpOperand(result)->get());
    return;
  }
  if (!isSequentialLoop(op) && !runsOneRegionOnce(op))
    return;
  SmallVector<Value> inputs(op->getResults());
  for (Region &region : op->getRegions())
    llvm::append_range(inputs, region.getArguments());
  for (Value input : llvm::make_filter_range(inputs, isTensor)) {
    OpOperand *source = findSoleSource(input, op);
    if (source && source->getOwner() == op)
      invariantInits[input] = source;
    if (source && isa<OpResult>(input))
      origins[input] = getOrigin(source->get());
  }
}

} // namespace pipeline_run::bufferize
