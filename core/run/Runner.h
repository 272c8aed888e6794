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

/// What a step did in an earlier run, whose result is taken from the cache.
struct CachedStep {
  unsigned runs = 0;
  bool changed = false;
  size_t opsBefore = 0, opsAfter = 0;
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
  /// Called after each step that stands in no condition or fixpoint, and after
  /// each outermost one of those, with its last step.
  virtual void atCheckpoint(const Step &last, Program &program) {}
  /// Whether it needs each step's time and result, which a tool is slower to
  /// give than only the last.
  virtual bool looksAtSteps() const { return true; }

  // The cache skips steps only if all observers of the run can do without them.

  /// Nothing if it must see each step. Else text for all that decides its state
  /// and what it does to the IR, which is empty if it has and does nothing.
  virtual std::optional<std::string> cacheKey() const { return std::nullopt; }
  /// What it has learned up to a checkpoint.
  virtual std::string saveState() const { return ""; }
  /// Stands for the calls up to the checkpoint at which `state` was saved.
  virtual void resume(ArrayRef<CachedStep> skipped, StringRef state,
                      Program &program) {}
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
  /// The form in which the result will be printed, if nothing else is done with
  /// it. A tool that runs the last step then prints it so.
  std::optional<ForeignIR::Syntax> output;
  /// Whether the IR comes from the cache, and not from the user.
  bool isResumed = false;
};

/// Runs `plan` on the parsed `program`, verifying after each pass.
ExitStatus runPlan(const Plan &plan, Program &program,
                   const RunOptions &options, Registry &registry,
                   Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_RUNNER_H
