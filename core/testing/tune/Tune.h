#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_TUNE_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_TUNE_H

#include "core/testing/Exec.h"
#include "core/testing/tune/Outcome.h"

namespace pipeline_run::tune {

/// Without a bound of the user's, a larger space is searched for this long.
constexpr unsigned defaultMaxTrials = 256;

struct TuneOptions {
  /// An empty entry is for `Objective::CompileTime` alone.
  CallRequest call;
  std::optional<double> tolerance;
  std::optional<unsigned> maxTrials;
  /// For all of it, and for one compilation or call.
  std::optional<double> timeoutSeconds, trialTimeoutSeconds;
  uint64_t seed = 0;
  /// The files that will be written. None may be one that the recipe reads.
  std::vector<std::string> outputs;
  /// Gets a line for each trial, unless it is null.
  raw_ostream *progress = nullptr;
  std::function<bool()> isInterrupted = [] { return false; };
};

/// Tries configurations from the space of `outcome`, by its objective and
/// limit, and adds them to it. Fails, with an error, only for a misuse. The
/// invocation must use no threads.
LogicalResult tune(const Recipe &recipe, Program &input,
                   const TuneOptions &options, const Environment &environment,
                   Outcome &outcome);

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_TUNE_H
