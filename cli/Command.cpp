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

std::optional<PlanOptions> PlanFlags::resolve(Tool &tool) const {
  unsigned errorsBefore = tool.diagnostics.errorCount();
  PlanOptions options{
      {}, {}, tool.allowHostAccess, tool.program.allowUnregisteredDialects};
  for (const std::string &setting : settings)
    if (std::optional<Node::Entry> entry =
            parseSetting(setting, tool.diagnostics))
      options.settings.push_back(std::move(*entry));
  if (llvm::Expected<Target> target = resolveTarget(triple, cpu, optLevel))
    options.target = std::move(*target);
  else
    tool.diagnostics.error(llvm::toString(target.takeError()));
  return tool.diagnostics.errorCount() == errorsBefore
             ? std::optional(std::move(options))
             : std::nullopt;
}

void RecipeFlags::declare(CLI::App &app, bool needsInput) {
  app.add_option("RECIPE", recipe, "A recipe file, or a built-in recipe's name")
      ->required()
      ->type_name("");
  app.add_option("INPUT", input, "MLIR text or bytecode; - is standard input")
      ->required(needsInput)
      ->type_name("");
  PlanFlags::declare(app);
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

  std::optional<PlanOptions> resolved = resolve(tool);
  Loader loader(includeFolders, tool.diagnostics);
  if (namesRecipeFile(recipe) && !llvm::sys::fs::is_directory(recipe) &&
      llvm::sys::fs::access(recipe, llvm::sys::fs::AccessMode::Exist))
    failure = ExitStatus::Failed;
  std::shared_ptr<const Recipe> loaded = loader.loadRecipe(recipe);
  if (!loaded || !resolved)
    return std::nullopt;
  options = std::move(*resolved);
  return buildPlan(*loaded, options, loader, tool.registry, tool.diagnostics);
}

std::unique_ptr<Program> RecipeFlags::loadInput(Tool &tool) {
  failure = ExitStatus::Failed;
  std::unique_ptr<llvm::MemoryBuffer> buffer =
      readFile(input, tool.diagnostics);
  if (!buffer)
    return nullptr;
  auto program = std::make_unique<Program>(tool.registry.dialects(),
                                           tool.program, tool.diagnostics);
  return succeeded(program->parse(std::move(buffer))) ? std::move(program)
                                                      : nullptr;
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
  if (llvm::any_of(filesRead(), [&](const std::string &file) {
        return llvm::sys::fs::equivalent(path, file);
      })) {
    tool.diagnostics
        .error("writing '" + path +
               "' would replace a file that this command reads")
        .note("choose another name");
    return ExitStatus::Misuse;
  }
  LogicalResult written =
      writeFile(path, tool.diagnostics, [&](raw_ostream &os) {
        print(os);
        return success();
      });
  return succeeded(written) ? ExitStatus::Done : ExitStatus::Failed;
}
