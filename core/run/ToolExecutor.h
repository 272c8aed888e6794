#ifndef PIPELINE_RUN_CORE_RUN_TOOLEXECUTOR_H
#define PIPELINE_RUN_CORE_RUN_TOOLEXECUTOR_H

#include "core/run/Executor.h"

#include <deque>

namespace pipeline_run {

/// Runs the passes of tools, and leaves other steps to the next executor. It
/// serves one run.
class ToolExecutor : public StepExecutor {
public:
  struct Options {
    /// The steps of the run.
    ArrayRef<Step> steps;
    /// Whether the time of each step and the IR after it are wanted.
    bool isObserved = false;
    /// The form in which the result will be printed, if it will.
    ForeignIR::Syntax output = ForeignIR::Syntax::Generic;
    /// Whether the result will be held to a target.
    bool wantsOpNames = false;
  };

  explicit ToolExecutor(const Options &options) : options(options) {}

  StepOutcome execute(const Step &step, Program &program, Next next) override;

  /// Whether the program lags behind the steps, since the tool has run the next
  /// one too without showing the IR in between.
  bool isAhead() const { return !ready.empty() && !ready.front().isObserved; }
  /// Why the last step has failed, if the cause is the tool and not the pass.
  StringRef complaint() const { return lastComplaint; }

private:
  /// What the tool has done for one step.
  struct Result {
    StepOutcome outcome;
    std::string messages;
    /// Nothing if the step has failed, or if a later one's stands for it.
    std::optional<ForeignIR> ir;
    bool isObserved = false;
    /// An error about the tool itself, as a predicate.
    std::string complaint;
  };

  ArrayRef<Step> batchFrom(const Step &step) const;
  void runBatch(ArrayRef<Step> batch, Program &program);
  bool runAtOnce(ArrayRef<Step> batch);
  bool runWithMarkers(ArrayRef<Step> batch, Program &program);

  Options options;
  std::string lastComplaint;
  /// What the tool was last given, and the results of the steps still to come.
  ForeignIR given;
  std::deque<Result> ready;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_TOOLEXECUTOR_H
