#include "core/interpret/Rules.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::cf;

namespace pipeline_run::interpret {

static void jump(const Evaluation &e, unsigned successor,
                 OperandRange operands) {
  e.frame.successor = successor;
  e.frame.forwarded = e.take(operands);
}

void addControlFlowRules(Rules &rules) {
  rules.add<BranchOp>(
      [](BranchOp op, Evaluation e) { jump(e, 0, op.getDestOperands()); });
  rules.add<CondBranchOp>([](CondBranchOp op, Evaluation e) {
    if (e.integer(op.getCondition(), "a branch").isOne())
      jump(e, 0, op.getTrueDestOperands());
    else
      jump(e, 1, op.getFalseDestOperands());
  });
  rules.add<SwitchOp>([](SwitchOp op, Evaluation e) {
    APInt flag = e.integer(op.getFlag(), "a branch");
    if (DenseIntElementsAttr cases = op.getCaseValuesAttr())
      for (auto [i, value] : llvm::enumerate(cases))
        if (APInt::isSameValue(value, flag))
          return jump(e, i + 1, op.getCaseOperands(i));
    jump(e, 0, op.getDefaultOperands());
  });
  rules.add<AssertOp>([](AssertOp op, Evaluation e) {
    if (e.integer(op.getArg(), "an assertion").isZero())
      e.machine.stop(CallResult::Status::Crashed, op,
                     "crashed (Aborted) at a failed assertion: " + op.getMsg());
  });
}

} // namespace pipeline_run::interpret
