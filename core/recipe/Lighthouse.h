#ifndef PIPELINE_RUN_CORE_RECIPE_LIGHTHOUSE_H
#define PIPELINE_RUN_CORE_RECIPE_LIGHTHOUSE_H

#include "core/recipe/StepSyntax.h"

namespace pipeline_run {

/// Reads the `Pipeline` of a descriptor of LLVM's Lighthouse. Beyond a recipe's
/// steps it has `schedule:` for `transform:`, `FILE[seq=NAME]` for an entry
/// point, and lists in square brackets as the values of variables.
std::vector<StepSyntax> readDescriptorSteps(const Node &pipeline,
                                            Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_LIGHTHOUSE_H
