#ifndef PIPELINE_RUN_CORE_TESTING_BISECT_H
#define PIPELINE_RUN_CORE_TESTING_BISECT_H

#include "core/testing/Exec.h"

namespace pipeline_run {

/// What trying each step has shown.
struct Bisection {
  struct Suspect {
    Step step;
    /// Its name and place, for messages.
    std::string label;
  };

  /// Empty if no step changes the results.
  std::string difference;
  /// The steps since the last IR that is known to be right.
  std::vector<Suspect> suspects;
  /// If so, the IR between the suspects could be called only by way of a
  /// lowering that is itself wrong. If not, the last one is to blame, unless an
  /// earlier one is, after which the function could not be called at all.
  bool isUndecided = false;
  /// The IR before the first suspect, and after the last.
  std::string before, after;
  size_t changingSteps = 0;
  /// As `Reference::describe`.
  std::string reference;
};

/// Runs `plan` and then the final lowering, calls the entry after each step
/// that changes the IR, and stops at the first that changes its results. Any
/// status but `Done` comes with an error, and leaves no verdict.
///
/// Every step is tried, since a later one may hide a difference again. The
/// program's context must have no threads.
ExitStatus bisect(const Plan &plan, Program &program,
                  const CallRequest &request, std::optional<double> tolerance,
                  Environment environment, Bisection &found);

/// As `Program::printWhole`.
std::string printWhole(Program &program);

/// Tells `os` the verdict, and saves the IR around the suspects in `folder`, or
/// else in a new temporary one.
void printVerdict(const Bisection &found, StringRef entry, StringRef folder,
                  Diagnostics &diagnostics, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_BISECT_H
