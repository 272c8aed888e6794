#include "passes/analysis/Views.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run {

OpOperand *getViewedOperand(Value view) {
  auto result = dyn_cast<OpResult>(view);
  if (!result || !isReference(view))
    return nullptr;
  Operation *op = result.getOwner();
  // These two make views, but lack the interface.
  if (isa<memref::DistinctObjectsOp, memref::TransposeOp>(op))
    return &op->getOpOperand(result.getResultNumber());
  auto viewLike = dyn_cast<ViewLikeOpInterface>(op);
  if (!viewLike)
    return nullptr;
  for (OpOperand &operand : op->getOpOperands())
    if (operand.get() == viewLike.getViewSource())
      return &operand;
  return nullptr;
}

Value getUnderlyingBuffer(Value view, function_ref<bool(Value)> stopAt) {
  while (OpOperand *source = getViewedOperand(view)) {
    if (stopAt && stopAt(view))
      break;
    view = source->get();
  }
  return view;
}

} // namespace pipeline_run
