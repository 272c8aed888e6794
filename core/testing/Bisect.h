#ifndef PIPELINE_RUN_CORE_TESTING_BISECT_H
#define PIPELINE_RUN_CORE_TESTING_BISECT_H

#include "core/testing/Exec.h"

namespace pipeline_run {

struct BisectOptions {
  std::optional<double> tolerance;
  /// For the IR around the step; a new temporary folder if empty.
  std::string folder;
};

/// Runs `plan`, calls the entry after each step that changes the IR, and tells
/// `os` of the first step that changes its results. That is a failure.
///
/// Every step is tried, since a later one may hide a difference again. The
/// program's context must have no threads.
ExitStatus bisect(const Plan &plan, Program &program,
                  const CallRequest &request, const BisectOptions &options,
                  Environment environment, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_BISECT_H
