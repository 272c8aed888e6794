#ifndef PIPELINE_RUN_CORE_RUN_EXECUTOR_H
#define PIPELINE_RUN_CORE_RUN_EXECUTOR_H

#include "core/ir/Program.h"
#include "core/plan/Plan.h"
#include "core/support/Clock.h"
#include "core/support/ExitStatus.h"

namespace pipeline_run {

struct StepOutcome {
  /// Done, Failed or Crashed. The last two come with an error, or a `crash`.
  ExitStatus status = ExitStatus::Done;
  /// How many ops the step ran on.
  unsigned runs = 1;
  /// How long it took, if that is not how long `execute` took.
  std::optional<Interval> time;
  /// How a tool has crashed, for as long as no one has reported that.
  std::string crash;
};

/// A way to carry out the steps that change the IR: passes and transforms. The
/// runner does the rest, which is control flow, assertions and observers.
///
/// Executors form a chain that ends in the one that runs passes in this
/// process. Each may carry out a step by itself, leave it to `next`, or do
/// something before and after `next`.
class StepExecutor {
public:
  using Next = function_ref<StepOutcome()>;

  virtual ~StepExecutor() = default;

  /// Called before the first step of each run, with all that it may execute.
  virtual void beginRun(const Plan &plan, Program &program) {}
  /// Leaves the step's result in `program`, by changing its module or by having
  /// it adopt another. Errors go to the program's context.
  virtual StepOutcome execute(const Step &step, Program &program,
                              Next next) = 0;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_EXECUTOR_H
