#include "core/interpret/Rules.h"

#include <cmath>

using namespace mlir;

namespace pipeline_run::interpret {
namespace {

/// Whether the op's fast-math flags rule out `scalar`, which has the type at
/// `position` among its operands and results.
bool breaksFastMath(const Instruction &instruction, unsigned position,
                    const Scalar &scalar) {
  const Element &element = instruction.elements[position];
  if (element.kind != Element::Kind::Float)
    return false;
  double value = element.toReal(scalar.low);
  return (instruction.assumesNoNaNs && std::isnan(value)) ||
         (instruction.assumesNoInfinities && std::isinf(value));
}

void evaluate(Lane &lane, void (*kernel)(Lane &)) {
  const Instruction &instruction = lane.e.instruction;
  unsigned count = instruction.operands.size();
  for (unsigned i = 0; i < count; ++i) {
    if (lane.in[i].taint) {
      lane.out[0] = lane.out[1] = {0, 0, lane.in[i].taint};
      return;
    }
  }
  kernel(lane);
  if (!instruction.assumesNoNaNs && !instruction.assumesNoInfinities)
    return;
  for (unsigned i = 0; i <= count; ++i)
    if (breaksFastMath(instruction, i, i < count ? lane.in[i] : lane.out[0]))
      lane.out[0] = lane.out[1] = lane.e.poison();
}

} // namespace

void mapLanes(const Evaluation &e, void (*kernel)(Lane &)) {
  unsigned numOperands = e.instruction.operands.size();
  unsigned numResults = e.instruction.elements.size() - numOperands;
  Lane lane{e};
  const View *shaped = nullptr;
  for (unsigned i = 0; i < numOperands; ++i) {
    const Datum &operand = e.operand(i);
    lane.in[i] = operand.scalar;
    if (!operand.view)
      continue;
    if (shaped && shaped->sizes != operand.view->sizes)
      e.undefined("the operands have the shapes " +
                  formatIndices(shaped->sizes) + " and " +
                  formatIndices(operand.view->sizes));
    shaped = operand.view.get();
  }
  if (!shaped) {
    evaluate(lane, kernel);
    for (unsigned i = 0; i < numResults; ++i)
      e.frame.slots[e.instruction.firstResult + i].scalar = lane.out[i];
    return;
  }

  if (!shaped->element.isScalar())
    e.giveUp("has no rule for '" + e.getOp()->getName().getStringRef() +
             "' on elements that are not scalars");
  SmallVector<View, 2> results;
  for (unsigned i : llvm::seq(numResults))
    results.push_back(e.create(e.getResultElement(i), shaped->sizes));
  e.machine.charge(shaped->getNumElements(), e.getOp());
  int64_t position = 0;
  forEachIndex(shaped->sizes, [&](ArrayRef<int64_t> indices) {
    for (unsigned i = 0; i < numOperands; ++i)
      if (const View *view = e.operand(i).view.get())
        lane.in[i] = e.loadAt(*view, view->getPosition(indices)).scalar;
    evaluate(lane, kernel);
    for (unsigned i = 0; i < numResults; ++i)
      e.storeAt(results[i], position, lane.out[i]);
    ++position;
  });
  for (auto [i, result] : llvm::enumerate(results))
    e.set(std::move(result), i);
}

Rules::Rules() {
  for (auto add :
       {addAffineRules, addArithRules, addBufferizationRules, addComplexRules,
        addControlFlowRules, addFuncRules, addIndexRules, addLinalgRules,
        addMathRules, addMemRefRules, addSCFRules, addTensorRules, addUBRules,
        addVectorRules, addVectorMemoryRules, addVectorReductionRules})
    add(*this);
}

Rule Rules::find(OperationName name) const {
  if (!name.isRegistered())
    return nullptr;
  Rule rule = byName.lookup(name.getStringRef());
  return rule ? rule : findByInterface(name);
}

} // namespace pipeline_run::interpret
