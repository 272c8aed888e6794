#ifndef PIPELINE_RUN_CLI_SESSIONFLAGS_H
#define PIPELINE_RUN_CLI_SESSIONFLAGS_H

#include "core/support/ExitStatus.h"
#include "core/support/LLVM.h"

#include <string>
#include <vector>

namespace CLI {
class App;
} // namespace CLI

namespace pipeline_run {

struct CommonFlags;
class Invocation;

/// The common flags that set up the session: its tools, contracts and cache.
struct SessionFlags {
  std::vector<std::string> tools, toolArguments, contractFiles;
  std::string cacheFolder, cacheSize = "2 GiB";
  bool hasNoCache = false;
  /// The flags that are shared with `mlir-opt`, which a tool gets too.
  std::vector<std::string> mlirFlags;

  void declare(CLI::App &app);
  /// Those that change a result, each with a space before it.
  std::string repeat() const;
  /// Sets up `invocation` and its session. Anything but Done comes with an
  /// error.
  ExitStatus apply(const CommonFlags &common, Invocation &invocation) const;
};

/// For a command that shows the registry: reports a tool that is of no use.
LogicalResult requireWorkingTools(Invocation &invocation);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CLI_SESSIONFLAGS_H
