#ifndef PIPELINE_RUN_CORE_TESTING_BASELINE_H
#define PIPELINE_RUN_CORE_TESTING_BASELINE_H

#include "core/testing/Verdict.h"

namespace pipeline_run {

/// The step times of an earlier `test --report`, or of one `run --report`.
class Baseline {
public:
  static FailureOr<Baseline> read(StringRef path, Diagnostics &diagnostics);

  /// The earlier times of `test`; empty if it is new.
  ArrayRef<StepTime> find(const TestCase &test) const;

private:
  struct Entry {
    std::string recipe;
    /// A test report has the test's name, and a run report its input.
    std::string name, input;
    std::vector<StepTime> steps;
  };
  friend bool fromJSON(const llvm::json::Value &value, Entry &entry,
                       llvm::json::Path path);

  std::vector<Entry> entries;
};

/// Describes each step whose CPU time is above `maxSlowdown` times its earlier
/// one by more than a timer's noise. Steps are paired by name, in order, so
/// adding a step does not disturb the others.
std::vector<std::string> findSlowSteps(ArrayRef<StepTime> before,
                                       ArrayRef<StepTime> now,
                                       double maxSlowdown);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_BASELINE_H
