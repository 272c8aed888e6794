#include "passes/bufferize/analysis/Liveness.h"

#include "passes/analysis/ControlFlow.h"
#include "passes/bufferize/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::bufferize {

bool mayRepeatRegions(Operation *op) {
  return !runsOneRegionOnce(op) ||
         llvm::any_of(op->getRegions(), [](Region &region) {
           return llvm::hasNItemsOrMore(region, 2);
         });
}

bool isUninitialized(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op))
    op = op->getOperand(0).getDefiningOp();
  auto allocation = dyn_cast_if_present<bufferization::AllocTensorOp>(op);
  return isa_and_present<tensor::EmptyOp>(op) ||
         (allocation && !allocation.getCopy());
}

TensorLiveness::TensorLiveness(Operation *unit, const Accesses &accesses)
    : unit(unit), accesses(accesses) {
  unsigned next = 1;
  number(unit, next);
}

void TensorLiveness::number(Operation *op, unsigned &next) {
  unsigned begin = next++;
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      if (!isa<FunctionOpInterface>(child))
        number(&child, next);
  positions[op] = {begin, next++};
}

const TensorLiveness::Uses &TensorLiveness::getUses(Value tensor) {
  auto [entry, isNew] = uses.try_emplace(tensor);
  Uses &known = entry->second;
  if (!isNew)
    return known;

  // The result of a to_buffer stands for its tensor as long as it is accessed.
  SmallVector<OpOperand *> all =
      isTensor(tensor)
          ? llvm::to_vector(llvm::make_pointer_range(tensor.getUses()))
          : *getDirectAccesses(tensor);
  bool hasContents = !isUninitialized(tensor);
  for (OpOperand *use : all) {
    Operation *op = use->getOwner();
    Read read{use, op, positions[op].begin};
    while (op->getParentRegion() != tensor.getParentRegion()) {
      op = op->getParentOp();
      if (mayRepeatRegions(op))
        read = {use, op, positions[op].end};
    }
    // The order of blocks says nothing about when they run.
    bool isInOtherBlock = op->getBlock() != tensor.getParentBlock();
    known.last =
        std::max(known.last, isInOtherBlock ? UINT_MAX : read.position);
    if (!isTensor(tensor) || (hasContents && accesses.of(*use).reads))
      known.reads.push_back(read);
  }
  llvm::sort(known.reads, [](const Read &a, const Read &b) {
    return a.position > b.position;
  });
  return known;
}

/// Whether a block that may run after that of `op` uses `tensor` in any way.
bool TensorLiveness::isLiveOut(Value tensor, Operation *op) {
  if (getUses(tensor).last != UINT_MAX)
    return false;
  Operation *ancestor = tensor.getParentRegion()->findAncestorOpInRegion(*op);
  if (!ancestor)
    return false;
  if (!blockLiveness)
    blockLiveness.emplace(unit);
  return !isTensor(tensor) ||
         blockLiveness->getLiveOut(ancestor->getBlock()).contains(tensor);
}

/// Whether two ops stand in different branches of an op that runs only one, or
/// in different blocks of a region.
static bool areOnSeparatePaths(Operation *first, Operation *second) {
  for (Operation *op = first; op->getParentOp(); op = op->getParentOp()) {
    Operation *parent = op->getParentOp();
    if (!parent->isProperAncestor(second))
      continue;
    while (second->getParentOp() != parent)
      second = second->getParentOp();
    return op->getBlock() != second->getBlock();
  }
  return false;
}

bool TensorLiveness::isReadAfter(Value tensor, Operation *op,
                                 function_ref<bool(OpOperand &)> ignores) {
  if (isLiveOut(tensor, op))
    return true;
  for (const Read &read : getUses(tensor).reads) {
    if (read.position <= positions[op].begin)
      break;
    if (!ignores(*read.use) && !areOnSeparatePaths(op, read.op))
      return true;
  }
  return false;
}

} // namespace pipeline_run::bufferize
