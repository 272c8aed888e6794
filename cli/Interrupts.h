#ifndef PIPELINE_RUN_CLI_INTERRUPTS_H
#define PIPELINE_RUN_CLI_INTERRUPTS_H

#include <atomic>
#include <csignal>

namespace pipeline_run {

/// For a command that keeps its best so far: from here on, Ctrl-C only makes
/// the returned function true. A second one ends the program at once.
inline auto catchInterrupts() {
  static std::atomic<bool> wasInterrupted;
  for (int request : {SIGINT, SIGTERM})
    std::signal(request, [](int signal) {
      wasInterrupted = true;
      std::signal(signal, SIG_DFL);
    });
  return [] { return wasInterrupted.load(); };
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_CLI_INTERRUPTS_H
