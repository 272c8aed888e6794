#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "passes/differentiate/rules/Rules.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

void ReverseSweep::sweep(iterator_range<Block::iterator> ops,
                         function_ref<bool(Operation *)> isLeft) {
  // Rules add ops to the block and replace some, so list them beforehand.
  SmallVector<Operation *> active;
  for (Operation &op : ops)
    if ((activity.isActive(&op) || undoneWrites.contains(&op)) &&
        !(isLeft && isLeft(&op)))
      active.push_back(&op);

  Location outerLoc = builder.getLoc();
  for (Operation *op : llvm::reverse(active)) {
    adjointBlocks[op->getBlock()] = builder.getBlock();
    builder.setLoc(op->getLoc());
    for (OpOperand *written : undoneWrites.lookup(op))
      undoWrite(*written);
    if (activity.isActive(op))
      RuleTable::find(op)->reverse(*this, op);
  }
  builder.setLoc(outerLoc);
}

/// Saves in the primal what is about to be overwritten, and writes it back.
void ReverseSweep::undoWrite(OpOperand &written) {
  Operation *op = written.getOwner();
  ImplicitLocOpBuilder primal(op->getLoc(), op);
  if (auto store = dyn_cast<memref::StoreOp>(op)) {
    writeElement(builder,
                 readElement(primal, written.get(), store.getIndices()),
                 written.get(), store.getIndices());
    return;
  }
  Value old = copyToBuffer(primal, written.get());
  copyInto(builder, old, written.get());
  release(builder, old);
}

Value ReverseSweep::take(Value value) {
  Value cotangent = cotangents.lookup(value);
  cotangents.erase(value);
  return cotangent;
}

Value ReverseSweep::takeOrZero(Value value) {
  if (Value cotangent = take(value))
    return cotangent;
  return createZeros(builder, getCotangentType(value.getType()),
                     getPrimalSizes(value));
}

void ReverseSweep::accumulate(Value value, Value term) {
  if (!term || !carries(value))
    return;
  term = createFloatCast(builder, term, getCotangentType(value.getType()));
  Value &sum = cotangents[value];
  sum = sum ? createAdd(builder, sum, term) : term;
}

Values ReverseSweep::takeAll(ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return takeOrZero(value); });
}

void ReverseSweep::accumulateAll(ArrayRef<Value> values, ValueRange terms) {
  for (size_t index : llvm::reverse(llvm::seq(values.size())))
    accumulate(values[index], terms[index]);
}

Sizes ReverseSweep::getPrimalSizes(Value value) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(value);
  return getSizes(builder, value);
}

} // namespace pipeline_run::differentiate
