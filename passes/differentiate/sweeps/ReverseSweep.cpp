#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "passes/differentiate/rules/Rules.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace pipeline_run::differentiate {

Value allocateShadow(Emitter &b, Operation *op) {
  auto like = [&](auto allocation) {
    return memref::AllocOp::create(
        b, allocation.getType(), allocation.getDynamicSizes(),
        allocation.getSymbolOperands(), allocation.getAlignmentAttr());
  };
  memref::AllocOp shadow;
  if (auto heap = dyn_cast<memref::AllocOp>(op))
    shadow = like(heap);
  else if (auto stack = dyn_cast<memref::AllocaOp>(op))
    shadow = like(stack);
  else
    shadow =
        memref::AllocOp::create(b, cast<memref::GetGlobalOp>(op).getType());
  markManual(shadow);
  return clear(b, shadow);
}

void ReverseSweep::sweep(iterator_range<Block::iterator> ops) {
  // Rules add ops to the block and replace some, so list them beforehand.
  SmallVector<Operation *> active;
  for (Operation &op : ops)
    if (activity.isActive(&op))
      active.push_back(&op);

  Location outerLoc = builder.getLoc();
  for (Operation *op : llvm::reverse(active)) {
    twins[op->getBlock()] = builder.getBlock();
    builder.setLoc(op->getLoc());
    RuleTable::find(op)->reverse(*this, op);
  }
  builder.setLoc(outerLoc);
}

Value ReverseSweep::take(Value value) {
  Value cotangent = cotangents.lookup(value);
  cotangents.erase(value);
  return cotangent;
}

Value ReverseSweep::takeOrZero(Value value) {
  if (Value cotangent = take(value))
    return cotangent;
  return zeros(builder, value.getType(), primalSizes(value));
}

void ReverseSweep::accumulate(Value value, Value term) {
  if (!term || !carries(value))
    return;
  Value &sum = cotangents[value];
  sum = sum ? add(builder, sum, term) : term;
}

Value ReverseSweep::shadowOf(Value reference) {
  if (Value known = shadows.lookup(reference))
    return known;

  Operation *origin = reference.getDefiningOp();
  if (isView(origin)) {
    IRMapping sources;
    for (Value source : origin->getOperands())
      if (isReference(source) && activity.isActive(source))
        sources.map(source, shadowOf(source));
    builder.clone(*origin, sources);
    return sources.lookup(reference);
  }

  // A local buffer's shadow lives from the adjoint of its last use to that of
  // its allocation.
  OpBuilder::InsertionGuard guard(builder);
  Block *twin = twins.lookup(origin->getBlock());
  if (builder.getBlock() != twin)
    builder.setInsertionPoint(
        twin->findAncestorOpInBlock(*builder.getBlock()->getParentOp()));
  return shadows[reference] = allocateShadow(builder, origin);
}

void ReverseSweep::releaseShadow(Value allocation) {
  if (Value shadow = shadows.lookup(allocation))
    release(builder, shadow);
  shadows.erase(allocation);
}

Sizes ReverseSweep::primalSizes(Value value) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(value);
  return sizesOf(builder, value);
}

} // namespace pipeline_run::differentiate
