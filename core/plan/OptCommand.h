#ifndef PIPELINE_RUN_CORE_PLAN_OPTCOMMAND_H
#define PIPELINE_RUN_CORE_PLAN_OPTCOMMAND_H

#include "core/registry/Registry.h"

namespace pipeline_run {

/// What `mlir-opt` commands, which pipes may join, ask for.
struct OptCommand {
  /// The pipeline text of each flag that names passes, in order.
  std::vector<std::string> pipelines;
  std::vector<std::string> otherFlags;
};

/// Reads the arguments of a command, or one word that holds a shell's command
/// line. Nothing if they neither name such a tool nor start with a flag.
std::optional<OptCommand> readOptCommand(ArrayRef<std::string> arguments,
                                         Registry &registry);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_OPTCOMMAND_H
