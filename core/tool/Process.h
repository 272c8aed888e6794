#ifndef PIPELINE_RUN_CORE_TOOL_PROCESS_H
#define PIPELINE_RUN_CORE_TOOL_PROCESS_H

#include "core/support/LLVM.h"

#include "llvm/Support/MemoryBuffer.h"

namespace pipeline_run {

struct ProcessOptions {
  /// Its standard input.
  StringRef input;
  /// Variables to add to the environment, as NAME=VALUE.
  ArrayRef<StringRef> variables;
  /// Whether it has only a question to answer, and so is stopped after twenty
  /// seconds or 64 MiB.
  bool isQuery = false;
};

struct ProcessResult {
  /// Why it did not start, if so.
  std::string obstacle;
  /// The signal that ended it, if one did, and else its exit status.
  int signal = 0, status = 0;
  /// Its standard output and error. Neither is null.
  std::shared_ptr<llvm::MemoryBuffer> output, messages;

  bool succeeded() const { return obstacle.empty() && !signal && !status; }
  /// Such as "exited with status 1".
  std::string describeEnd() const;
};

/// Runs `command`, whose first word is a path, without a shell. However this
/// process ends, the program and all that it has started end with it.
ProcessResult runProcess(ArrayRef<std::string> command,
                         const ProcessOptions &options);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TOOL_PROCESS_H
