#ifndef PIPELINE_RUN_CORE_AUTHORING_OPTCOMMAND_H
#define PIPELINE_RUN_CORE_AUTHORING_OPTCOMMAND_H

#include "core/authoring/Shell.h"
#include "core/session/Invocation.h"

namespace pipeline_run {

/// What a script asks `mlir-opt`, or a tool like it, to do to one input.
struct OptCommand {
  /// The pipeline text of each flag that names passes, in order.
  std::vector<std::string> pipelines;
  /// A line on each part of the script that those leave out.
  std::vector<std::string> comments;
};

/// Follows the IR from the first call of such a tool through those that take
/// its output, by pipe or by file. Warns of whatever else may hold passes or
/// change the IR. Nothing if the script calls no such tool.
std::optional<OptCommand> readOptCommand(const ShellScript &script,
                                         Invocation &invocation);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_OPTCOMMAND_H
