#ifndef PIPELINE_RUN_CORE_RUN_CRASH_H
#define PIPELINE_RUN_CORE_RUN_CRASH_H

#include "core/plan/Plan.h"
#include "core/support/ExitStatus.h"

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

/// "segmentation fault" and the like.
StringRef describeSignal(int signal);

/// While it lives, a crash is blamed on `step`. A forked child is not replayed:
/// it names the step on standard error and exits with status 3.
class CrashScope {
public:
  explicit CrashScope(const Step &step);
  CrashScope(const CrashScope &) = delete;
  ~CrashScope();

  /// In a replay, the signal if this is the execution that crashed.
  std::optional<int> crashedBefore() const { return signal; }

private:
  std::string message;
  std::optional<int> signal;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_CRASH_H
