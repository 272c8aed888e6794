#include "passes/differentiate/IgnoreDerivatives.h"

#include "passes/dialects/enzyme/EnzymeOps.h"

using namespace mlir;

namespace pipeline_run::differentiate {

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
    call->setAttr(ignoreDerivativesMark, b.getUnitAttr());
    op->replaceAllUsesWith(call);
    op.erase();
  });
}

} // namespace pipeline_run::differentiate
