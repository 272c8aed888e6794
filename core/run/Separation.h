#ifndef PIPELINE_RUN_CORE_RUN_SEPARATION_H
#define PIPELINE_RUN_CORE_RUN_SEPARATION_H

// A module pass runs on one thread. If its contract says that it is separable,
// it can instead run in parallel on parts of the module that don't refer to
// each other, with the same result.

#include "core/plan/Plan.h"
#include "core/ir/Program.h"

namespace pipeline_run {

/// How many children each part has, or nothing if `step` is to see the whole
/// module. This does not depend on the number of threads.
SmallVector<size_t> chooseParts(const Step &step, Program &program);

/// Calls `run` while the module's children are its parts, and then joins those.
LogicalResult runOnParts(const Step &step, mlir::ModuleOp module,
                         ArrayRef<size_t> sizes,
                         function_ref<LogicalResult()> run);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_SEPARATION_H
