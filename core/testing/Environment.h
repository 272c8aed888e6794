#ifndef PIPELINE_RUN_CORE_TESTING_ENVIRONMENT_H
#define PIPELINE_RUN_CORE_TESTING_ENVIRONMENT_H

#include "core/jit/Call.h"
#include "core/plan/Planner.h"
#include "core/run/Runner.h"

namespace pipeline_run {

/// All that it takes to plan, run and call, as the command line chose it.
struct Environment {
  Registry &registry;
  Diagnostics &diagnostics;
  PlanOptions planOptions;
  ProgramOptions programOptions;
  RunOptions runOptions;
  CallOptions callOptions;

  /// Null after an error.
  std::unique_ptr<Program> parse(StringRef ir, StringRef name) const;
  /// Checks the plan against the program, and runs it.
  ExitStatus run(const Plan &plan, Program &program,
                 ArrayRef<RunObserver *> observers) const;

  /// Whether lowering adds frees for the buffers that it makes of tensors.
  enum class Frees { Add, None };
  /// Takes whatever `program` still holds to the LLVM dialect.
  ExitStatus finishLowering(Program &program, Frees frees,
                            ArrayRef<RunObserver *> observers) const;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_ENVIRONMENT_H
