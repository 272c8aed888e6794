#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "passes/differentiate/rules/Rules.h"

using namespace mlir;

namespace pipeline_run::differentiate {

void ReverseSweep::sweep(iterator_range<Block::iterator> ops) {
  // Rules add ops to the block and replace some, so list them beforehand.
  SmallVector<Operation *> active;
  for (Operation &op : ops)
    if (activity.isActive(&op))
      active.push_back(&op);

  Location outerLoc = builder.getLoc();
  for (Operation *op : llvm::reverse(active)) {
    adjointBlocks[op->getBlock()] = builder.getBlock();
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

Sizes ReverseSweep::getPrimalSizes(Value value) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(value);
  return getSizes(builder, value);
}

} // namespace pipeline_run::differentiate
