#ifndef PIPELINE_RUN_CORE_TESTING_TESTRUN_H
#define PIPELINE_RUN_CORE_TESTING_TESTRUN_H

#include "core/testing/Environment.h"
#include "core/testing/Verdict.h"

namespace pipeline_run {

struct TestOptions {
  /// Accept any output in place of the golden file's.
  bool update = false;
  /// Earlier times of this test's steps, if any.
  ArrayRef<StepTime> baseline;
  double maxSlowdown = 0;
  /// Hears what the test is about to do, as in "while calling @f".
  function_ref<void(const Twine &)> announce;
};

struct TestOutcome {
  bool passed = false;
  std::vector<StepTime> steps;
  /// With `update`, what the golden file should hold.
  std::optional<std::string> golden;
  /// Lines to show even if the test has passed.
  std::string caveats;
};

/// Runs one test in this process. Each expectation that fails is a diagnostic.
TestOutcome runTest(const TestCase &test, const TestOptions &options,
                    const Environment &environment);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_TESTRUN_H
