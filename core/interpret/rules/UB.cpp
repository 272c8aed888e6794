#include "core/interpret/Rules.h"

#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace pipeline_run::interpret {

void addUBRules(Rules &rules) {
  rules.add<ub::PoisonOp>([](ub::PoisonOp op, Evaluation e) {
    if (!isa<TensorType, VectorType>(op.getType()))
      return e.set(e.poison());
    if (!cast<ShapedType>(op.getType()).hasStaticShape())
      e.giveUp("has no rule for poison of a dynamic shape");
    e.set(e.splat(e.poison(), e.getResultElement(), e.getResultShape()));
  });
  rules.add<ub::UnreachableOp>([](ub::UnreachableOp, Evaluation e) {
    e.undefined("'ub.unreachable' is reached");
  });
}

} // namespace pipeline_run::interpret
