#ifndef PIPELINE_RUN_CORE_PLAN_OPTIONS_H
#define PIPELINE_RUN_CORE_PLAN_OPTIONS_H

#include "core/plan/Plan.h"
#include "core/recipe/Parameters.h"
#include "core/registry/Registry.h"

namespace pipeline_run {

/// Checks the options `written` for a pass against their types and its
/// contract, and stores them in `step`. Without `parameters`, for a step that
/// is switched off, only their names are checked.
LogicalResult resolveOptions(Step &step, const Node &written,
                             const Parameters *parameters, Registry &registry,
                             Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_OPTIONS_H
