#ifndef PIPELINE_RUN_CORE_REPORT_PROGRESS_H
#define PIPELINE_RUN_CORE_REPORT_PROGRESS_H

#include "core/run/Runner.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace pipeline_run {

/// Keeps one line on the terminal up to date, once a run has taken a second.
class Progress : public RunObserver {
public:
  Progress(size_t stepCount, Diagnostics &diagnostics);
  ~Progress() override;

  /// Whether standard error is a terminal that can rewrite a line.
  static bool isPossible();

  void show(std::string activity);
  void beforeStep(const Step &step, Program &program) override;
  bool looksAtSteps() const override { return false; }
  std::optional<std::string> cacheKey() const override { return ""; }

private:
  void tick();
  void clear();

  size_t stepCount;
  Diagnostics &diagnostics;
  /// Not `llvm::errs()`, whose count of bytes shows whether a pass has printed.
  llvm::raw_fd_ostream terminal{2, /*shouldClose=*/false, /*unbuffered=*/true};
  std::mutex mutex;
  std::condition_variable wake;
  std::string current;
  bool visible = false, stopping = false;
  std::thread ticker;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_PROGRESS_H
