#ifndef PIPELINE_RUN_CORE_PLAN_OPTIONFILES_H
#define PIPELINE_RUN_CORE_PLAN_OPTIONFILES_H

#include "core/plan/Plan.h"
#include "core/registry/Registry.h"

namespace pipeline_run {

/// The files that the passes of `steps` read, as far as their contracts mark
/// options with `names: file`. A folder stands for itself and the files in it.
std::vector<std::string> filesNamedByOptions(ArrayRef<Step> steps,
                                             Registry &registry);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_OPTIONFILES_H
