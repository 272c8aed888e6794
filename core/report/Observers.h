#ifndef PIPELINE_RUN_CORE_REPORT_OBSERVERS_H
#define PIPELINE_RUN_CORE_REPORT_OBSERVERS_H

#include "core/run/Runner.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace pipeline_run {

/// Writes the IR after each step that changed it, into numbered files.
class Dumper : public RunObserver {
public:
  Dumper(std::string folder, size_t stepCount, Diagnostics &diagnostics)
      : folder(std::move(folder)),
        digits(std::max<size_t>(3, std::to_string(stepCount).size())),
        diagnostics(diagnostics) {}

  void beforeStep(const Step &step, Program &program) override {
    before = program.fingerprint();
  }
  LogicalResult afterStep(const Execution &execution,
                          Program &program) override;

private:
  std::string folder;
  size_t digits;
  Diagnostics &diagnostics;
  size_t before = 0;
  llvm::DenseMap<const Step *, unsigned> dumps;
};

/// Keeps one line on the terminal up to date, once a run has taken a second.
class Progress : public RunObserver {
public:
  Progress(size_t stepCount, Diagnostics &diagnostics);
  ~Progress() override;

  /// Whether standard error is a terminal that can rewrite a line.
  static bool isPossible();

  void show(std::string activity);
  void beforeStep(const Step &step, Program &program) override;

private:
  void tick();
  void clear();

  size_t stepCount;
  Diagnostics &diagnostics;
  std::mutex mutex;
  std::condition_variable wake;
  std::string current;
  bool visible = false, stopping = false;
  std::thread ticker;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_OBSERVERS_H
