#ifndef PIPELINE_RUN_CLI_CRASHREPLAY_H
#define PIPELINE_RUN_CLI_CRASHREPLAY_H

#include "core/run/Executor.h"

// After a crash, the heap and the IR are beyond trust, and saving the IR before
// every step would slow down every run. So the signal handler starts the same
// command again in place of the process. That replay runs in silence up to the
// step that crashed, and writes the reproducer instead of running it.

namespace pipeline_run {

/// Installs the signal handlers; `argv` must stay valid. In a replay, this also
/// silences the process.
void installCrashHandler(char **argv);

/// The status to exit with: `status`, unless this is a replay that never
/// reached its crash, which is then reported.
ExitStatus finishReplay(ExitStatus status);

/// Gives this thread a stack for the handler, so that an overflow is caught.
void prepareThreadForCrash();

/// Keeps what has come from the pipe at `path`, for a replay to read again.
void keepForReplay(StringRef path, StringRef bytes);

/// Tells the handler which step is running. In a replay, it stops at the step
/// that crashed, and reports that with a reproducer. It does the same for a
/// crash of a tool.
class CrashExecutor : public StepExecutor {
public:
  explicit CrashExecutor(Diagnostics &diagnostics) : diagnostics(diagnostics) {}

  void beginRun(const Plan &, Program &) override;
  StepOutcome execute(const Step &step, Program &program, Next next) override;

  /// Where a reproducer goes; the system's temporary folder if empty.
  std::string folder;
  /// Flags that the command which runs it needs, each after a space.
  std::string flags;
  /// Whether a step has failed, or crashed in another process.
  bool sawFailedStep = false;

private:
  void reportCrash(const Step &step, Program &program, StringRef how);

  Diagnostics &diagnostics;
  /// The runs so far, and how often each step has been executed in this one.
  uint64_t runs = 0;
  llvm::DenseMap<unsigned, unsigned> executions;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CLI_CRASHREPLAY_H
