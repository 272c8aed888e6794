#ifndef PIPELINE_RUN_CORE_TESTING_ENVIRONMENT_H
#define PIPELINE_RUN_CORE_TESTING_ENVIRONMENT_H

#include "core/jit/Call.h"
#include "core/session/Invocation.h"

namespace pipeline_run {

/// All that it takes to plan, run and call, as the command line chose it.
struct Environment {
  Invocation &invocation;
  PlanOptions planOptions;
  CallOptions callOptions;
  /// The part of a plan that `run` runs; all of it by default.
  std::optional<ArrayRef<Step>> steps;
  Diagnostics &diagnostics = invocation.diagnostics;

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
