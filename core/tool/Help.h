#ifndef PIPELINE_RUN_CORE_TOOL_HELP_H
#define PIPELINE_RUN_CORE_TOOL_HELP_H

#include "core/support/LLVM.h"

#include <map>
#include <string>

namespace pipeline_run {

/// What the `--help` of an `mlir-opt`-like driver tells.
struct ToolHelp {
  struct Option {
    std::string name, description;
    /// LLVM's word for the value, such as "uint". A boolean has none. Nothing
    /// shows whether the option is a list.
    std::string type;
    std::vector<std::string> choices;
  };
  struct Pass {
    std::string summary;
    bool isPipeline = false;
    std::vector<Option> options;
  };

  std::map<std::string, Pass, std::less<>> passes;
  std::vector<std::string> dialects;
  /// The driver's own flags, without dashes.
  std::vector<std::string> flags;

  /// Adds what the output of `--help` or `--list-passes` says.
  void read(StringRef text);
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TOOL_HELP_H
