#ifndef PIPELINE_RUN_CORE_RUN_RUNNER_H
#define PIPELINE_RUN_CORE_RUN_RUNNER_H

#include "core/registry/Registry.h"
#include "core/run/Executor.h"
#include "core/support/Clock.h"

namespace pipeline_run {

/// One execution of a step. A step in a fixpoint has several. The passes that a
/// `lower-to` picks are reported before the `lower-to` itself.
struct Execution {
  const Step &step;
  Interval time;
  /// How many ops it ran on.
  unsigned runs;
  /// If not, the module may be invalid.
  bool succeeded;
};

/// Sees a run, on its thread, while no pass is working.
class RunObserver {
public:
  virtual ~RunObserver() = default;
  virtual void beforeStep(const Step &step, Program &program) {}
  /// A failure, which the observer reports if it needs to, stops the run.
  virtual LogicalResult afterStep(const Execution &execution,
                                  Program &program) {
    return success();
  }
};

struct RunOptions {
  /// The part of the plan to run; all of it by default. The target is checked
  /// only if the last step is among them.
  std::optional<ArrayRef<Step>> steps;
  SmallVector<RunObserver *> observers;
  /// Apply MLIR's `--mlir-print-ir-*` flags, which must be registered.
  bool printIR = false;
  /// Asked in this order, before the one that runs passes in this process.
  SmallVector<StepExecutor *> executors;
};

/// Runs `plan` on the parsed `program`, verifying after each pass.
ExitStatus runPlan(const Plan &plan, Program &program,
                   const RunOptions &options, Registry &registry,
                   Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_RUNNER_H
