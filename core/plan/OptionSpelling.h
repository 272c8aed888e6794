#ifndef PIPELINE_RUN_CORE_PLAN_OPTIONSPELLING_H
#define PIPELINE_RUN_CORE_PLAN_OPTIONSPELLING_H

#include "core/registry/PassEntry.h"

namespace pipeline_run {

/// `name=value` in the spelling that MLIR reads back as exactly `values`, or
/// nothing if there is no such spelling.
std::optional<std::string> spellOption(const OptionInfo &option,
                                       ArrayRef<std::string> values);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_OPTIONSPELLING_H
