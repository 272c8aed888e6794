#include "core/testing/Environment.h"

#include "core/check/Checker.h"

namespace pipeline_run {

std::unique_ptr<Program> Environment::parse(StringRef ir,
                                            StringRef name) const {
  auto program = std::make_unique<Program>(registry.dialects(), programOptions,
                                           diagnostics);
  if (failed(program->parse(llvm::MemoryBuffer::getMemBufferCopy(ir, name))))
    return nullptr;
  return program;
}

ExitStatus Environment::run(const Plan &plan, Program &program,
                            ArrayRef<RunObserver *> observers) const {
  if (failed(
          checkPlan(plan, &program, registry, diagnostics, {runOptions.steps})))
    return ExitStatus::Misuse;
  RunOptions options = runOptions;
  llvm::append_range(options.observers, observers);
  return runPlan(plan, program, options, registry, diagnostics);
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
      buildPlan(frees == Frees::Add ? withFrees : withoutFrees, options,
                registry, diagnostics);
  if (!plan)
    return ExitStatus::Failed;
  RunOptions whole = runOptions;
  whole.steps.reset();
  whole.observers.assign(observers);
  return runPlan(*plan, program, whole, registry, diagnostics);
}

} // namespace pipeline_run
