// Finds the rule for an op: that of a plugin, or else one of the pass's own.

#include "passes/differentiate/rules/Rules.h"

#include "passes/differentiate/DifferentiableOpInterface.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

#include "passes/differentiate/DifferentiableOpInterface.cpp.inc"

namespace pipeline_run::differentiate {

namespace {
/// Shows a sweep to the rule of a plugin, and checks what that gives back.
template <typename View, typename Sweep>
struct SweepView : View {
  SweepView(Sweep &sweep, Operation *op) : sweep(sweep), op(op) {}

  ImplicitLocOpBuilder &getBuilder() override { return sweep.builder; }
  bool isActive(Value value) const override { return sweep.carries(value); }

  InFlightDiagnostic emitError() {
    return sweep.differentiator.fail(op)
           << "the derivative rule for '" << op->getName() << "' ";
  }
  bool hasTypeOf(Value value, Value derivative) {
    if (derivative.getType() != value.getType())
      emitError() << "gives a derivative of type " << derivative.getType()
                  << " to a value of type " << value.getType();
    return derivative.getType() == value.getType();
  }

  Sweep &sweep;
  Operation *op;
};

struct ForwardView : SweepView<Tangents, ForwardSweep> {
  using SweepView::SweepView;

  Value get(Value operand) override { return sweep.getTangent(operand); }
  void set(Value result, Value tangent) override {
    if (hasTypeOf(result, tangent))
      sweep.setTangent(result, tangent);
  }
};

struct ReverseView : SweepView<Cotangents, ReverseSweep> {
  using SweepView::SweepView;

  Value get(Value result) override {
    Value &cotangent = taken[result];
    if (!cotangent)
      cotangent = sweep.takeInOwnType(result);
    return cotangent;
  }
  void add(Value operand, Value term) override {
    if (hasTypeOf(operand, term))
      sweep.accumulate(operand, term);
  }

  DenseMap<Value, Value> taken;
};
} // namespace

static void runForwardMethod(ForwardSweep &sweep, Operation *op) {
  ForwardView view(sweep, op);
  if (failed(cast<DifferentiableOpInterface>(op).differentiateForward(view)))
    view.emitError() << "fails in forward mode";
}

static void runReverseMethod(ReverseSweep &sweep, Operation *op) {
  ReverseView view(sweep, op);
  if (failed(cast<DifferentiableOpInterface>(op).differentiateReverse(view)))
    view.emitError() << "fails in reverse mode";
  for (Value result : op->getResults())
    sweep.take(result);
}

bool hasPluginRule(Operation *op) { return isa<DifferentiableOpInterface>(op); }

const Rule *RuleTable::find(Operation *op) {
  static const Rule byInterface{runForwardMethod, runReverseMethod};
  static const RuleTable table = [] {
    RuleTable all;
    addCallRules(all);
    addControlFlowRules(all);
    addMemoryRules(all);
    addParallelRules(all);
    addScalarRules(all);
    addStructuredRules(all);
    addTensorRules(all);
    addVectorRules(all);
    return all;
  }();
  if (hasPluginRule(op))
    return &byInterface;
  if (isa<linalg::LinalgOp>(op))
    return &table.structured;
  auto found = table.rules.find(op->getName().getStringRef());
  return found == table.rules.end() ? nullptr : &found->second;
}

} // namespace pipeline_run::differentiate
