#include "passes/deallocate/placement/OwnershipState.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace pipeline_run::deallocate {

Condition *OwnershipState::isOwned(Root *root) {
  bool isNeverFreed = root->argument || root->aliasClass->untrackedAt;
  return isNeverFreed ? conditions.constant(false) : flagOf(root);
}

Condition *OwnershipState::isSameBuffer(Root *a, Root *b) {
  if (a == b)
    return conditions.constant(true);
  if (a->index < b->index)
    std::swap(a, b);
  if (Condition *selected = selections.lookup({a, b}))
    return selected;
  return conditions.dynamic(
      {.kind = Condition::SameBuffer, .value = a->value, .other = b->value});
}

Condition *OwnershipState::holds(Root *holder, Root *root) {
  Condition *same = isSameBuffer(holder, root);
  // Equal addresses prove nothing if the buffer of `holder` has been freed, and
  // its address given to a new one. Its flag tells that case apart.
  bool comparesAddresses = same->kind == Condition::SameBuffer;
  return conditions.make(comparesAddresses ? Condition::And
                                           : Condition::StaticAnd,
                         {isOwned(holder), same});
}

SmallVector<Root *> OwnershipState::withAliases(Root *root) const {
  SmallVector<Root *> all = {root};
  llvm::append_range(all, aliases.of(root));
  return all;
}

void OwnershipState::define(Root *root) {
  auto select = dyn_cast<arith::SelectOp>(root->statement->op);
  flagOf(root) =
      select ? isSelectOwned(root, select.getCondition()) : isResultOwned(root);
  aliases.define(root);
}

Condition *OwnershipState::isSelectOwned(Root *root, Value selector) {
  Condition *takesFirst =
      conditions.dynamic({.kind = Condition::Existing, .value = selector});
  Root *first = root->sources[0], *second = root->sources[1];
  // Between two different buffers, the selector saves comparing addresses.
  if (!aliases.mayAlias(first, second)) {
    selections[{root, first}] = takesFirst;
    selections[{root, second}] = conditions.negate(takesFirst);
  }
  return conditions.make(Condition::Select,
                         {takesFirst, isOwned(first), isOwned(second)});
}

/// A result is owned if it is fresh, or the same buffer as an owned operand.
Condition *OwnershipState::isResultOwned(Root *root) {
  const ResultEffect &effect = *root->effect();
  Condition *owned =
      effect.fresh == Truth::Dynamic
          ? conditions.dynamic({.kind = Condition::Fresh, .value = root->value})
          : conditions.constant(effect.fresh);
  SmallVector<Condition *> operandsOwned;
  for (unsigned index : effect.operands) {
    Root *source = roots.of(root->statement->op->getOperand(index));
    operandsOwned.push_back(isOwned(source));
    owned = conditions.make(
        Condition::Or,
        {owned, conditions.both(isOwned(source), isSameBuffer(root, source))});
  }
  if (operandsOwned.empty() ||
      effect.provenance & (Manual | Foreign | ConstantGlobal | Released))
    return owned;
  // It is one or the other. If the operands are owned, it doesn't matter which.
  operandsOwned.insert(operandsOwned.begin(), owned);
  return conditions.make(Condition::StaticOr, operandsOwned);
}

void OwnershipState::clearFlag(Root *root, Condition *when) {
  flagOf(root) = conditions.both(flagOf(root), conditions.negate(when));
}

void OwnershipState::release(Root *root, Condition *when) {
  // If `root` is never owned, neither is an alias while it is the same buffer.
  Condition *wasOwned = isOwned(root);
  for (Root *other : aliases.of(root))
    if (!other->argument) {
      Condition *affected = conditions.both(when, isSameBuffer(root, other));
      clearFlag(other,
                conditions.make(Condition::StaticAnd, {wasOwned, affected}));
    }
  if (!root->argument)
    clearFlag(root, when);
}

} // namespace pipeline_run::deallocate
