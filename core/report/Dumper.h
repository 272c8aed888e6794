#ifndef PIPELINE_RUN_CORE_REPORT_DUMPER_H
#define PIPELINE_RUN_CORE_REPORT_DUMPER_H

#include "core/run/Runner.h"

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

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_DUMPER_H
