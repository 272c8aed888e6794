#include "passes/deallocate/placement/Diagnose.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// The allocations and calls that may have made the buffer of `root`.
static SmallVector<Root *> allocationsOf(Root *root) {
  SetVector<Root *> reached;
  reached.insert(root);
  for (unsigned next = 0; next < reached.size(); ++next)
    reached.insert_range(reached[next]->sources);
  return llvm::filter_to_vector(reached, [](Root *source) {
    return source->effect() && mayHold(source->effect()->fresh);
  });
}

static void warnAboutLeaks(const Plan &plan) {
  DenseSet<Step *> warned;
  auto warn = [&](Root *allocation, Operation *culprit, StringRef reason) {
    bool freedByInput =
        llvm::any_of(allocation->value.getUsers(), [&](Operation *user) {
          return isa<memref::DeallocOp>(user) &&
                 user->getBlock() == allocation->block();
        });
    if (allocation->web->settled || freedByInput ||
        !warned.insert(allocation->step).second)
      return;
    InFlightDiagnostic warning = emitWarning(
        allocation->value.getLoc(),
        "this buffer may leak: it escapes, so it cannot be freed safely");
    warning.attachNote(culprit->getLoc())
        << "'" << culprit->getName() << "' " << reason
        << "; free the buffer yourself, and mark its allocation and the free "
           "'bufferization.manual_deallocation'";
  };

  for (const auto &[escape, when] : plan.decisions.leaks)
    if (mayHold(when->truth))
      for (Root *allocation : allocationsOf(escape.root))
        warn(allocation, escape.op, escape.reason);
  for (const Root &root : plan.roots.all)
    if (root.web->lostAt && root.effect() && mayHold(root.effect()->fresh))
      warn(plan.roots.of(root.value), root.web->lostAt,
           "has no way to pass on whether it is still to be freed");
}

static LogicalResult checkManualFrees(const Plan &plan) {
  bool valid = true;
  for (const Plan::ManualFree &free : plan.decisions.manualFrees) {
    if (free.wrong->truth != Truth::True)
      continue;
    valid = false;
    InFlightDiagnostic error =
        emitError(free.op->getLoc())
        << "'" << free.op->getName()
        << "' frees under manual deallocation a buffer that is freed "
           "automatically";
    for (Root *allocation : allocationsOf(free.root))
      error.attachNote(allocation->value.getLoc())
          << "mark this allocation 'bufferization.manual_deallocation' too, or "
             "remove the mark from the free";
  }
  return success(valid);
}

LogicalResult diagnose(const Program &program) {
  bool valid = true;
  for (const Function &function : program.functions) {
    warnAboutLeaks(*function.plan);
    valid &= succeeded(checkManualFrees(*function.plan));
  }
  return success(valid);
}

} // namespace pipeline_run::deallocate
