#ifndef PIPELINE_RUN_CORE_TESTING_ENVIRONMENT_H
#define PIPELINE_RUN_CORE_TESTING_ENVIRONMENT_H

#include "core/jit/Call.h"
#include "core/session/Invocation.h"

namespace pipeline_run {

/// How to find what an untransformed function does. `Auto` interprets it, and
/// compiles it if that fails through no fault of the function.
enum class ReferenceKind : uint8_t { Auto, Interpreter, Compiled };

/// About two seconds of the interpreter's work.
constexpr uint64_t defaultMaxWork = 30'000'000;

/// All that it takes to plan, run and call, as the command line chose it.
struct Environment {
  Invocation &invocation;
  PlanOptions planOptions;
  CallOptions callOptions;
  /// The part of a plan that `run` runs; all of it by default.
  std::optional<ArrayRef<Step>> steps;
  ReferenceKind reference = ReferenceKind::Auto;
  /// When the interpreter gives up on a reference. By default that is after
  /// `defaultMaxWork` for `Auto`, and otherwise never.
  std::optional<uint64_t> maxWork;
  Diagnostics &diagnostics = invocation.diagnostics;

  /// The same, but what a call prints is kept in its result.
  Environment capturing() const;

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
