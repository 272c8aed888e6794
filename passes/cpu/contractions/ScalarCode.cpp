#include "passes/cpu/contractions/ScalarCode.h"

#include "passes/fusion/Legality.h"

using namespace mlir;

namespace pipeline_run::cpu {

ScalarCode ScalarCode::record(linalg::LinalgOp owner, Values arguments,
                              ArrayRef<Operation *> ops) {
  ScalarCode code;
  Values known = std::move(arguments);
  auto describe = [&](Value value) -> Operand {
    if (TypedAttr constant = fusion::getConstantInBody(owner, value))
      return {constant};
    return {nullptr, size_t(llvm::find(known, value) - known.begin())};
  };
  for (Operation *op : ops) {
    code.steps.push_back({op->getName(), op->getAttrDictionary(),
                          op->getResultTypes()[0],
                          llvm::map_to_vector<2>(op->getOperands(), describe)});
    known.push_back(op->getResult(0));
  }
  return code;
}

Value ScalarCode::emit(Emitter &emitter, Values arguments) const {
  Values known = std::move(arguments);
  auto vector = dyn_cast<VectorType>(known.front().getType());
  for (const Step &step : steps) {
    OperationState state(emitter.getLoc(), step.name);
    for (auto [constant, value] : step.operands)
      if (!constant)
        state.addOperands(known[value]);
      else if (vector)
        state.addOperands(emitter.splat(constant, vector.getNumElements()));
      else
        state.addOperands({arith::ConstantOp::create(emitter, constant)});
    state.addTypes(withElements(known.front().getType(), step.type));
    state.addAttributes(step.attributes.getValue());
    known.push_back(
        static_cast<OpBuilder &>(emitter).create(state)->getResult(0));
  }
  return known.back();
}

} // namespace pipeline_run::cpu
