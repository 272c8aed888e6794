#include "core/session/Invocation.h"

#include "core/session/CachedRun.h"
#include "core/tool/Tool.h"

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
  ProgramOptions withTools = options.program;
  withTools.tools = registry().tools();
  std::erase_if(withTools.tools,
                [](const Tool *tool) { return !tool->problem().empty(); });
  return programs.emplace_back(registry().dialects(), withTools,
                               options.isParallel ? session.workers() : nullptr,
                               diagnostics);
}

Program *Invocation::keepIf(LogicalResult isValid, Program &program) {
  if (succeeded(isValid) && succeeded(program.look()))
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
  // Parsing an input that is only for a tool would take as long as many a run.
  // That is worth it for the contracts that the user has loaded.
  if (input && !input->isParsed() &&
      llvm::none_of(plan.steps, [](const Step &step) {
        return !step.tool() || (step.contract && step.contract->source.place);
      }))
    input = nullptr;
  if (input && failed(input->look()))
    return failure();
  return checkPlan(plan, input, registry(), diagnostics, checkOptions);
}

ExitStatus Invocation::run(const Plan &plan, Program &program,
                           RunOptions runOptions) {
  runOptions.printIR |= options.printIR;
  llvm::append_range(runOptions.executors, options.executors);
  if (cache() && !runOptions.printIR)
    return runWithCache(plan, program, std::move(runOptions), *this);
  return runPlan(plan, program, runOptions, registry(), diagnostics);
}

Cache *Invocation::cache() const {
  return options.usesCache && !options.printIR &&
                 !options.program.verifyDiagnostics
             ? session.cache()
             : nullptr;
}

ExitStatus Invocation::checkAndRun(const Plan &plan, Program &program,
                                   const RunOptions &runOptions) {
  if (failed(check(plan, &program, {runOptions.steps})))
    return ExitStatus::Misuse;
  return run(plan, program, runOptions);
}
