#include "passes/differentiate/rules/Rules.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace pipeline_run::differentiate {

const Rule *RuleTable::find(Operation *op) {
  static const RuleTable table = [] {
    RuleTable all;
    addControlFlowRules(all);
    addStructuredRules(all);
    addMemoryRules(all);
    addScalarRules(all);
    addTensorRules(all);
    return all;
  }();
  if (isa<linalg::LinalgOp>(op))
    return &table.structured;
  auto found = table.rules.find(op->getName().getStringRef());
  return found == table.rules.end() ? nullptr : &found->second;
}

} // namespace pipeline_run::differentiate
