#ifndef PIPELINE_RUN_CORE_IR_WALK_H
#define PIPELINE_RUN_CORE_IR_WALK_H

#include "mlir/IR/Operation.h"

namespace pipeline_run {

/// Calls `visit`, which must not change the IR, on `op` and then on all in it.
/// Unlike `Operation::walk` it inlines, for summaries taken after every step.
template <typename Visit>
void walkOps(mlir::Operation *op, const Visit &visit) {
  visit(op);
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      for (mlir::Operation &child : block)
        walkOps(&child, visit);
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_WALK_H
