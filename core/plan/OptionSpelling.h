#ifndef PIPELINE_RUN_CORE_PLAN_OPTIONSPELLING_H
#define PIPELINE_RUN_CORE_PLAN_OPTIONSPELLING_H

#include "core/registry/PassEntry.h"

namespace pipeline_run {

/// `name=value` in the spelling that MLIR reads back as exactly `values`, or
/// nothing if there is no such spelling.
std::optional<std::string> spellOption(const OptionInfo &option,
                                       ArrayRef<std::string> values);

/// The same for the pipeline text of `tool`. The text is empty for an option
/// that can only be left out.
std::optional<std::string> spellOption(const OptionInfo &option,
                                       ArrayRef<std::string> values,
                                       const Tool &tool);

/// MLIR finds the end of a pass's options by counting braces, even quoted ones.
bool hasBalancedBraces(StringRef text);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_OPTIONSPELLING_H
