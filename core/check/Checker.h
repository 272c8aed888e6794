#ifndef PIPELINE_RUN_CORE_CHECK_CHECKER_H
#define PIPELINE_RUN_CORE_CHECK_CHECKER_H

#include "core/check/Forecast.h"

namespace pipeline_run {

struct CheckOptions {
  /// The part of the plan to check; all of it by default.
  std::optional<ArrayRef<Step>> steps;
  /// Whether a run follows. A `require` or `lower-to` that will fail is then
  /// left to the run, which can point at the very ops.
  bool beforeRun = true;
  /// Filled in, if given.
  CheckReport *report = nullptr;
};

/// Finds the mistakes in `plan` that show without running it, starting from the
/// ops of `input` unless that is null. Fails if one of them is an error.
LogicalResult checkPlan(const Plan &plan, Program *input, Registry &registry,
                        Diagnostics &diagnostics,
                        const CheckOptions &options = {});

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_CHECKER_H
