#include "core/session/Invocation.h"

using namespace pipeline_run;

std::optional<Plan> Invocation::plan(const Recipe &recipe,
                                     const PlanOptions &planOptions) {
  return buildPlan(recipe, planOptions, loader, registry(), diagnostics);
}

std::optional<Plan> Invocation::plan(StringRef yaml,
                                     const PlanOptions &planOptions) {
  std::optional<Recipe> recipe = parseRecipe(yaml, "<recipe>", diagnostics);
  return recipe ? plan(*recipe, planOptions) : std::nullopt;
}

Program &Invocation::createProgram() {
  return programs.emplace_back(registry().dialects(), options.program,
                               options.isParallel ? session.workers() : nullptr,
                               diagnostics);
}

Program *Invocation::keepIf(LogicalResult isValid, Program &program) {
  if (succeeded(isValid))
    return &program;
  release(program);
  return nullptr;
}

Program *Invocation::load(StringRef path) {
  std::unique_ptr<llvm::MemoryBuffer> input = files.read(path);
  return input ? parse(std::move(input)) : nullptr;
}

Program *Invocation::parse(std::unique_ptr<llvm::MemoryBuffer> input) {
  Program &program = createProgram();
  return keepIf(program.parse(std::move(input)), program);
}

Program *Invocation::parse(StringRef ir, StringRef name) {
  return parse(llvm::MemoryBuffer::getMemBufferCopy(ir, name));
}

Program *Invocation::clone(Program &original) {
  Program &program = createProgram();
  return keepIf(program.copy(original), program);
}

void Invocation::release(Program &program) {
  programs.remove_if([&](const Program &own) { return &own == &program; });
}

LogicalResult Invocation::check(const Plan &plan, Program *input,
                                const CheckOptions &checkOptions) {
  return checkPlan(plan, input, registry(), diagnostics, checkOptions);
}

ExitStatus Invocation::run(const Plan &plan, Program &program,
                           RunOptions runOptions) {
  runOptions.printIR |= options.printIR;
  llvm::append_range(runOptions.executors, options.executors);
  return runPlan(plan, program, runOptions, registry(), diagnostics);
}

ExitStatus Invocation::checkAndRun(const Plan &plan, Program &program,
                                   const RunOptions &runOptions) {
  if (failed(check(plan, &program, {runOptions.steps})))
    return ExitStatus::Misuse;
  return run(plan, program, runOptions);
}
