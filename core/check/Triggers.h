#ifndef PIPELINE_RUN_CORE_CHECK_TRIGGERS_H
#define PIPELINE_RUN_CORE_CHECK_TRIGGERS_H

// The shapes of code that set off known miscompilations. A warning for every
// loop that a pass might get wrong would go unread, so a hazard names one of
// these, and stays quiet unless the input holds it.

#include "core/support/LLVM.h"

#include "mlir/IR/Operation.h"

namespace pipeline_run {

std::vector<std::string> triggerNames();

/// The first op in `root` that shows the trigger, or null. The name must be one
/// of `triggerNames`.
mlir::Operation *findTrigger(StringRef name, mlir::Operation *root);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_TRIGGERS_H
