// A call becomes one to a derivative of its callee: that which Derivative.cpp
// builds from the body, or a custom rule.

#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

using namespace mlir;

namespace pipeline_run::differentiate {

static void callWithTangents(ForwardSweep &sweep, func::CallOp call) {
  const CustomRule *rule = sweep.differentiator.getCustomRule(call);
  auto hasTangent = [&](Value value, auto list, size_t index) {
    return rule ? bool((rule->signature.*list)[index]) : sweep.carries(value);
  };
  Values operands;
  SmallVector<Type> types;
  sweep.builder.setInsertionPoint(call);
  for (auto [index, operand] : llvm::enumerate(call.getOperands())) {
    operands.push_back(operand);
    if (hasTangent(operand, &Signature::arguments, index))
      operands.push_back(sweep.getTangent(operand));
  }
  for (auto [index, result] : llvm::enumerate(call.getResults()))
    types.append(1 + hasTangent(result, &Signature::results, index),
                 result.getType());

  StringAttr callee = rule ? func::FuncOp(rule->derivative).getSymNameAttr()
                           : sweep.differentiator.getDerivedCallee(
                                 call, sweep.activity.getSignature(call));
  auto derived = func::CallOp::create(sweep.builder, callee, types, operands);
  Values primals;
  auto next = derived.result_begin();
  for (auto [index, result] : llvm::enumerate(call.getResults())) {
    primals.push_back(*next++);
    if (hasTangent(result, &Signature::results, index))
      sweep.setTangent(primals.back(), *next++);
  }
  sweep.activity.replace(call, derived, primals);
}

static void reverseByRule(ReverseSweep &sweep, func::CallOp call,
                          const CustomRule &rule) {
  Values inputs(call.getOperands()), arguments, seeds;
  for (auto [input, active] : llvm::zip(inputs, rule.signature.arguments))
    if (active)
      arguments.push_back(input);
  for (auto [result, active] :
       llvm::zip(call.getResults(), rule.signature.results))
    if (active)
      seeds.push_back(sweep.takeInOwnType(result));
  if (rule.augmented) {
    ImplicitLocOpBuilder primal(call.getLoc(), call);
    auto augmented = func::CallOp::create(primal, rule.augmented, inputs);
    unsigned count = call.getNumResults();
    inputs = augmented.getResults().drop_front(count);
    sweep.activity.replace(call, augmented,
                           augmented.getResults().take_front(count));
  }
  llvm::append_range(inputs, seeds);
  auto adjoint = func::CallOp::create(sweep.builder, rule.derivative, inputs);
  sweep.accumulateAll(arguments,
                      adjoint.getResults().take_back(arguments.size()));
}

static void reverseCall(ReverseSweep &sweep, func::CallOp call) {
  if (const CustomRule *rule = sweep.differentiator.getCustomRule(call))
    return reverseByRule(sweep, call, *rule);
  auto carries = [&](Value value) { return sweep.carries(value); };
  auto arguments = llvm::filter_to_vector(call.getOperands(), carries);
  Values operands = sweep.takeAll(
      llvm::filter_to_vector(ValueRange(call.getResults()), carries));
  llvm::append_range(operands, sweep.takeAll(arguments));
  auto adjoint = func::CallOp::create(
      sweep.builder,
      sweep.differentiator.getReverseFunction(call.getCalleeAttr().getAttr()),
      operands);
  sweep.accumulateAll(arguments, adjoint.getResults());
}

void addCallRules(RuleTable &table) {
  table.add<func::CallOp>(callWithTangents, reverseCall);
}

} // namespace pipeline_run::differentiate
