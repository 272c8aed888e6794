#include "passes/differentiate/IgnoreDerivatives.h"

#include "passes/dialects/enzyme/EnzymeOps.h"

using namespace mlir;

namespace pipeline_run::differentiate {

constexpr StringLiteral firstOrderRuleMark = "pipeline_run.first_order_rule";
constexpr StringLiteral spentRuleMark = "pipeline_run.spent_rule";

/// The ops that name a rule, in `function` and in all that it calls.
static SetVector<Operation *> findFirstOrderRules(func::FuncOp function,
                                                  FunctionTable &functions) {
  SetVector<Operation *> reached, rules;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next)
    reached[next]->walk([&](Operation *op) {
      if (op->hasAttr(firstOrderRuleMark))
        rules.insert(op);
      else if (auto call = dyn_cast<func::CallOp>(op))
        reached.insert(functions.getCallee(call));
    });
  return rules;
}

void spendFirstOrderRules(func::FuncOp derivative, func::FuncOp primal,
                          FunctionTable &functions) {
  SetVector<Operation *> rules = findFirstOrderRules(derivative, functions);
  if (!rules.empty())
    rules.set_subtract(findFirstOrderRules(primal, functions));
  for (Operation *rule : rules)
    rule->setAttr(spentRuleMark, UnitAttr::get(rule->getContext()));
}

LogicalResult checkFirstOrderRules(func::FuncOp function,
                                   FunctionTable &functions) {
  for (Operation *rule : findFirstOrderRules(function, functions))
    if (rule->hasAttr(spentRuleMark))
      return emitError(rule->getLoc())
                 .append("cannot take a second derivative through the custom "
                         "rule of ",
                         rule->getAttr(firstOrderRuleMark))
                 .attachNote()
             << "take the first one in the front end, as in "
                "from_jax(jax.grad(f), ...)";
  return success();
}

bool ignoresDerivatives(Operation *op) {
  return isa<enzyme::IgnoreDerivativesOp>(op) ||
         op->hasAttrOfType<UnitAttr>(ignoreDerivativesMark);
}

void eraseIgnoreDerivatives(ModuleOp module, FunctionTable &functions) {
  SetVector<Operation *> identities;
  module.walk([&](Operation *op) {
    if (!ignoresDerivatives(op))
      return;
    op->removeAttr(ignoreDerivativesMark);
    auto call = dyn_cast<func::CallOp>(op);
    if (call && call.getOperandTypes() == call.getResultTypes())
      identities.insert(functions.getCallee(call));
    else if (!isa<enzyme::IgnoreDerivativesOp>(op))
      return;
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  });
  for (Operation *identity : identities)
    if (SymbolTable::symbolKnownUseEmpty(identity, identity->getParentOp()))
      functions.erase(cast<func::FuncOp>(identity));
}

void lowerIgnoreDerivatives(ModuleOp module, FunctionTable &functions) {
  DenseMap<std::pair<Operation *, Type>, func::FuncOp> identities;
  module.walk([&](enzyme::IgnoreDerivativesOp op) {
    Value input = op.getInput();
    auto holder = op->getParentOfType<func::FuncOp>();
    // Only a `func.func` can be differentiated.
    if (!holder) {
      op.replaceAllUsesWith(input);
      return op.erase();
    }
    ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
    func::FuncOp &identity =
        identities[{holder->getParentOp(), input.getType()}];
    if (!identity) {
      identity = func::FuncOp::create(
          b.getLoc(), "", b.getFunctionType(input.getType(), input.getType()));
      b.setInsertionPointToEnd(identity.addEntryBlock());
      func::ReturnOp::create(b, identity.getArgument(0));
      identity.setNoInline(true);
      functions.insert(identity, holder, "ignore_derivatives");
    }
    b.setInsertionPoint(op);
    auto call = func::CallOp::create(b, identity, input);
    call->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    call->setAttr(ignoreDerivativesMark, b.getUnitAttr());
    op->replaceAllUsesWith(call);
    op.erase();
  });
}

} // namespace pipeline_run::differentiate
