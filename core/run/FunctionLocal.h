#ifndef PIPELINE_RUN_CORE_RUN_FUNCTIONLOCAL_H
#define PIPELINE_RUN_CORE_RUN_FUNCTIONLOCAL_H

// A module pass runs on one thread. If its contract says that it is
// function-local, it can instead run on each function in parallel.

#include "core/plan/Plan.h"
#include "core/registry/Registry.h"

#include "mlir/Pass/PassManager.h"

namespace pipeline_run {

/// Whether `step` is function-local and `op` is a module of many functions,
/// with no code outside them that a pass on each would miss.
bool canRunPerFunction(const Step &step, mlir::Operation *op);

/// Adds such a step to a manager on such a module. Of a pipeline, only the
/// function-local passes run on each function. On failure, `reason` says why.
LogicalResult addPerFunction(const Step &step, Registry &registry,
                             mlir::OpPassManager &manager, std::string &reason);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_FUNCTIONLOCAL_H
