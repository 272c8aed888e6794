#include "cli/Command.h"

#include "core/recipe/BuiltIn.h"
#include "core/recipe/Parameters.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/Support/FileSystem.h"

using namespace pipeline_run;

std::string Tool::flagsToRepeat() const {
  std::string flags;
  for (const std::string &plugin : plugins)
    flags += " --load-plugin " + shellQuote(plugin);
  if (program.allowUnregisteredDialects)
    flags += " --allow-unregistered-dialect";
  if (allowHostAccess)
    flags += " --allow-host-access";
  return flags;
}

RunOptions Tool::runOptions() const {
  return {.printIR = printIR, .reproducerFlags = flagsToRepeat()};
}

void pipeline_run::declareSplitFlag(CLI::App &app, std::string &marker) {
  app.add_flag("--split-input-file{// -----}", marker,
               "Take each chunk of the input on its own");
}

void PlanFlags::declare(CLI::App &app) {
  app.add_option("--set", settings, "Set a recipe parameter; VALUE is YAML")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  app.add_option("-I", includeFolders,
                 "Another folder to search for included files")
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_option("--triple", triple,
                 "The target's triple (default: this machine's)");
  app.add_option("--cpu", cpu,
                 "The target's processor (default: this machine's)");
  app.add_option("-O", optLevel, "LLVM's optimization level (default: 3)")
      ->check(CLI::Range(0, 3));
}

LogicalResult PlanFlags::resolve(Tool &tool) {
  unsigned errorsBefore = tool.diagnostics.errorCount();
  options = {.allowHostAccess = tool.allowHostAccess,
             .allowUnregisteredDialects =
                 tool.program.allowUnregisteredDialects};
  for (StringRef setting : settings) {
    if (std::optional<Node::Entry> entry =
            parseSetting(setting, tool.diagnostics))
      options.settings.push_back(std::move(*entry));
    else
      options.malformedSettings.push_back(setting.split('=').first.str());
  }
  if (llvm::Error error =
          resolveTarget(triple, cpu, optLevel).moveInto(options.target)) {
    tool.diagnostics.error(llvm::toString(std::move(error)));
    options.target = cantFail(resolveTarget("", "", optLevel));
  }
  return success(tool.diagnostics.errorCount() == errorsBefore);
}

void RecipeFlags::declare(CLI::App &app) {
  app.add_option("RECIPE", recipe, "A recipe file, or a built-in recipe's name")
      ->required()
      ->type_name("");
  app.add_option("INPUT", input, "MLIR text or bytecode; - is standard input")
      ->required(needsInput)
      ->type_name("");
  PlanFlags::declare(app);
}

ExitStatus pipeline_run::statusForUnusable(StringRef path) {
  return path == "-" || llvm::sys::fs::exists(path) ? ExitStatus::Misuse
                                                    : ExitStatus::Failed;
}

static bool looksLikeIR(StringRef path) {
  return path == "-" || path.ends_with(".mlir") || path.ends_with(".mlirbc");
}

std::optional<Plan> RecipeFlags::loadPlan(Tool &tool) {
  failure = ExitStatus::Misuse;
  if (looksLikeIR(recipe)) {
    bool swapped = !input.empty() && !looksLikeIR(input);
    tool.diagnostics
        .error("'" + recipe + "' is an input, but stands where RECIPE belongs")
        .note(swapped ? "RECIPE and INPUT are swapped; write " +
                            shellQuote(input) + " " + shellQuote(recipe)
                      : "name a recipe first; `pipeline-run list recipes` "
                        "shows the built-in ones");
    return std::nullopt;
  }
  if (!namesRecipeFile(recipe) && llvm::sys::fs::is_directory(recipe) &&
      !llvm::is_contained(builtInRecipeNames(), recipe)) {
    tool.diagnostics.error("'" + recipe + "' is a folder")
        .note("name a recipe file in it; `pipeline-run test` takes folders");
    return std::nullopt;
  }

  LogicalResult resolved = resolve(tool);
  Loader loader(includeFolders, tool.diagnostics);
  if (namesRecipeFile(recipe))
    failure = statusForUnusable(recipe);
  written = loader.loadRecipe(recipe);
  if (!written)
    return std::nullopt;
  std::optional<Plan> plan =
      buildPlan(*written, options, loader, tool.registry, tool.diagnostics);
  return succeeded(resolved) ? std::move(plan) : std::nullopt;
}

std::optional<RecipeFlags::Loaded> RecipeFlags::loadPlanAndInput(Tool &tool) {
  std::optional<Plan> plan = loadPlan(tool);
  if (!plan)
    return std::nullopt;
  if (input.empty() && !needsInput)
    return Loaded{std::move(*plan)};

  failure = ExitStatus::Failed;
  std::unique_ptr<llvm::MemoryBuffer> buffer =
      readFile(input, tool.diagnostics);
  if (!buffer)
    return std::nullopt;
  auto program = std::make_unique<Program>(tool.registry.dialects(),
                                           tool.program, tool.diagnostics);
  if (failed(program->parse(std::move(buffer))))
    return std::nullopt;
  return Loaded{std::move(*plan), std::move(program)};
}

void OutputFlags::declare(CLI::App &app, bool hasFormats) {
  if (hasFormats)
    app.add_option("--format", format, "How to print the result")
        ->check(CLI::IsMember({"text", "json"}))
        ->type_name("");
  app.add_option("-o", path, "Write the result here, whole or not at all")
      ->type_name("FILE");
}

ExitStatus OutputFlags::write(Tool &tool,
                              function_ref<void(raw_ostream &)> print) const {
  if (failed(checkOutputs(path, filesRead(), tool.diagnostics)))
    return ExitStatus::Misuse;
  return succeeded(printToFile(path, tool.diagnostics, print))
             ? ExitStatus::Done
             : ExitStatus::Failed;
}
