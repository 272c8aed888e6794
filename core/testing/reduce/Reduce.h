#ifndef PIPELINE_RUN_CORE_TESTING_REDUCE_REDUCE_H
#define PIPELINE_RUN_CORE_TESTING_REDUCE_REDUCE_H

// Shrinks a recipe and its input for as long as they fail in the same way.
//
// 1. Start.h runs the recipe, and takes the IR just before the guilty step.
// 2. Reduce.cpp drops steps and options, and applies each edit of Edit.h to all
//    its sites at once, then to halves, and so on down to single ones.
// 3. Each candidate is made and run in a fork, where Symptom.h judges it. The
//    first in order that fails alike becomes the best, and is written out.

#include "core/testing/Exec.h"

namespace pipeline_run {

struct ReduceOptions {
  /// What counts as the failure.
  enum class Goal {
    /// The run's crash or first error.
    OwnFailure,
    /// A diagnostic that holds `text`.
    Diagnostic,
    /// A result of `call` that differs from the reference's.
    WrongResult,
    /// The program at `text` exiting with 0.
    UsersTest,
  };

  Goal goal = Goal::OwnFailure;
  std::string text;
  CallRequest call;
  std::optional<double> tolerance;

  /// Gets `recipe.yaml`, `input.mlir` and any schedules.
  std::string folder;
  /// Candidates at once. The result is the same for any number.
  unsigned jobs = 1;
  std::optional<double> timeoutSeconds;
  /// Ends the search, with the best so far, once it holds.
  bool (*isInterrupted)() = [] { return false; };
  /// What a command that repeats the failure needs, each after a space.
  std::string flagsToRepeat;
  /// Gets a line now and then, if not null.
  raw_ostream *progress = nullptr;
};

/// Tells `os` what it has written. Any status but `Done` comes with an error.
/// The program's context must have no threads.
ExitStatus reduce(const Plan &plan, Program &program,
                  const ReduceOptions &options, const Environment &environment,
                  raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_REDUCE_REDUCE_H
