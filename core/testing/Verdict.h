#ifndef PIPELINE_RUN_CORE_TESTING_VERDICT_H
#define PIPELINE_RUN_CORE_TESTING_VERDICT_H

#include "core/testing/TestCase.h"

#include "llvm/Support/JSON.h"

namespace pipeline_run {

struct StepTime {
  int64_t number = 0;
  std::string name;
  double wallMs = 0;
  double cpuMs = 0;
};

llvm::json::Value toJSON(const StepTime &step);
bool fromJSON(const llvm::json::Value &value, StepTime &step,
              llvm::json::Path path);

/// How one test went.
struct Verdict {
  const TestCase *test = nullptr;
  bool passed = false;
  /// For a failure: what was expected, what came, and how to repeat it.
  std::string explanation;
  double wallMs = 0;
  std::vector<StepTime> steps;
  /// Lines to show even if the test has passed.
  std::string caveats;
};

/// Writes JUnit XML, with one suite for each recipe.
void writeJUnit(ArrayRef<Verdict> verdicts, raw_ostream &os);

/// Writes the JSON that a later run can take as its baseline.
void writeTestReport(ArrayRef<Verdict> verdicts, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_VERDICT_H
