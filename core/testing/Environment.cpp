#include "core/testing/Environment.h"

namespace pipeline_run {

Environment Environment::capturing() const {
  Environment copy = *this;
  copy.callOptions.child.output = ChildOptions::Output::CaptureStdout;
  return copy;
}

ExitStatus Environment::run(const Plan &plan, Program &program,
                            ArrayRef<RunObserver *> observers) const {
  return invocation.checkAndRun(plan, program,
                                {steps, SmallVector<RunObserver *>(observers)});
}

ExitStatus
Environment::finishLowering(Program &program, Frees frees,
                            ArrayRef<RunObserver *> observers) const {
  // `lower-to` deallocates only what it has bufferized itself.
  constexpr llvm::StringLiteral withoutFrees = R"(pipeline:
  - lower-to: linalg
  - {include: bufferize, when: {has: tensors}}
  - lower-to: llvm)";
  constexpr llvm::StringLiteral withFrees = "pipeline: [lower-to: llvm]";

  Diagnostics::Context context(
      diagnostics, "while lowering the IR to LLVM in order to call it", {});
  PlanOptions options = planOptions;
  options.settings.clear();
  std::optional<Plan> plan =
      invocation.plan(frees == Frees::Add ? withFrees : withoutFrees, options);
  if (!plan)
    return ExitStatus::Failed;
  return invocation.run(*plan, program,
                        {.observers = SmallVector<RunObserver *>(observers)});
}

} // namespace pipeline_run
