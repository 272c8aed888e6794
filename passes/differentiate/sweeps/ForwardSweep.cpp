#include "passes/differentiate/sweeps/ForwardSweep.h"

#include "passes/differentiate/rules/Rules.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace pipeline_run::differentiate {

void ForwardSweep::run(const Signature &signature) {
  Block &entry = function.front();
  SmallVector<BlockArgument> arguments(entry.getArguments());
  builder.setInsertionPointToStart(&entry);
  for (auto [argument, active] : llvm::zip(arguments, signature.arguments)) {
    if (active && (scope == Scope::Everything || isReference(argument))) {
      unsigned next = argument.getArgNumber() + 1;
      (void)function.insertArgument(next, argument.getType(), {},
                                    argument.getLoc());
      // That of an integer is ignored.
      if (holdsFloats(argument.getType()) || isReference(argument))
        setTangent(argument, entry.getArgument(next));
    } else if (isReference(argument) && activity.isActive(argument)) {
      // A constant buffer that serves as scratch space for active values.
      ZeroBuffer shadow = createZeroBufferLike(builder, argument);
      setTangent(argument, shadow.view);
      shadows.scratch.push_back(shadow.allocation);
    }
  }
  sweep(entry);
}

bool ForwardSweep::carries(Value value) const {
  return activity.isActive(value) &&
         (scope == Scope::Everything || activity.escapes(value));
}

bool ForwardSweep::needsRule(Operation *op) const {
  if (!activity.isActive(op) || scope == Scope::Everything)
    return activity.isActive(op);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return carries(store.getValue());
  if (isa<func::CallOp>(op))
    return !differentiator.getCustomRule(op);
  return isStructuredControlFlow(op) || isa<LoopLikeOpInterface>(op) ||
         llvm::any_of(op->getResults(),
                      [&](Value result) { return carries(result); });
}

void ForwardSweep::sweep(Block &block) {
  OpBuilder::InsertionGuard guard(builder);
  Location outerLoc = builder.getLoc();
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!needsRule(&op))
      continue;
    builder.setInsertionPointAfter(&op);
    builder.setLoc(op.getLoc());
    RuleTable::find(&op)->forward(*this, &op);
  }
  builder.setLoc(outerLoc);
}

Value ForwardSweep::getTangent(Value value) {
  if (Value tangent = shadows.byPrimal.lookup(value))
    return tangent;
  assert(!isReference(value) && "an active reference has a shadow");
  return createZeros(builder, value.getType(), getSizes(builder, value));
}

void repeatOnTangents(ForwardSweep &sweep, Operation *op) {
  IRMapping tangents;
  for (Value operand : op->getOperands())
    if (sweep.carries(operand) || holdsFloats(operand.getType()))
      tangents.map(operand, sweep.getTangent(operand));
  Operation *copy = sweep.builder.clone(*op, tangents);
  for (auto [result, tangent] : llvm::zip(op->getResults(), copy->getResults()))
    if (sweep.carries(result))
      sweep.setTangent(result, tangent);
}

} // namespace pipeline_run::differentiate
