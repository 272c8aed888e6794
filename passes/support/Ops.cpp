#include "passes/support/Ops.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run {

SetVector<Value> getInputs(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

SmallVector<Operation *> getBranchPoints(Operation *op) {
  SmallVector<Operation *> points = {op};
  for (Region &region : op->getRegions())
    if (!region.empty())
      points.push_back(region.front().getTerminator());
  return points;
}

Operation *createWithMoreResults(Operation *op, TypeRange types) {
  SmallVector<Type> resultTypes(op->getResultTypes());
  llvm::append_range(resultTypes, types);
  Operation *wider = Operation::create(
      op->getLoc(), op->getName(), resultTypes, op->getOperands(),
      op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
      op->getSuccessors(), op->getNumRegions());
  for (auto [to, from] : llvm::zip_equal(wider->getRegions(), op->getRegions()))
    to.takeBody(from);
  return OpBuilder(op).insert(wider);
}

void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        eraseDeadOps(nested);
  }
}

} // namespace pipeline_run
