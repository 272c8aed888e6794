#include "cli/Command.h"

#include "core/recipe/BuiltIn.h"
#include "core/recipe/Parameters.h"
#include "core/recipe/PassPipeline.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/Support/FileSystem.h"

using namespace pipeline_run;

std::string CommonFlags::repeat() const {
  std::string text;
  for (const std::string &plugin : plugins)
    text += " --load-plugin " + shellQuote(plugin);
  if (allowUnregisteredDialects)
    text += " --allow-unregistered-dialect";
  if (allowHostAccess)
    text += " --allow-host-access";
  return text + session.repeat();
}

CommandContext::CommandContext(const mlir::DialectRegistry &dialects,
                               CommonFlags given)
    : flags(std::move(given)),
      session(dialects, {flags.threads, prepareThreadForCrash}),
      invocation(session, llvm::errs()) {
  crashes.flags = flags.repeat();
  invocation.options = {
      .program = {.allowUnregisteredDialects = flags.allowUnregisteredDialects,
                  .remarks = flags.verbose},
      .printIR = flags.printIR,
      .executors = {&crashes}};
  invocation.files.onStreamRead = keepForReplay;
  for (const std::string &plugin : flags.plugins)
    if (llvm::sys::fs::exists(plugin))
      invocation.files.noteRead(plugin);
}

std::string pipeline_run::spellFlag(StringRef flag,
                                    ArrayRef<std::string> values) {
  std::string text;
  for (const std::string &value : values)
    if (!value.empty())
      text += " " + flag.str() + " " + shellQuote(value);
  return text;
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

LogicalResult PlanFlags::resolve(CommandContext &context) {
  unsigned errorsBefore = context.diagnostics.errorCount();
  context.invocation.loader.includeFolders = includeFolders;
  options = {.allowHostAccess = context.flags.allowHostAccess,
             .allowUnregisteredDialects =
                 context.flags.allowUnregisteredDialects};
  for (StringRef setting : settings) {
    if (std::optional<Node::Entry> entry =
            parseSetting(setting, context.diagnostics))
      options.settings.push_back(std::move(*entry));
    else
      options.malformedSettings.push_back(setting.split('=').first.str());
  }
  if (llvm::Error error =
          resolveTarget(triple, cpu, optLevel).moveInto(options.target)) {
    context.diagnostics.error(llvm::toString(std::move(error)));
    options.target = cantFail(resolveTarget("", "", optLevel));
  }
  return success(context.diagnostics.errorCount() == errorsBefore);
}

std::string PlanFlags::repeat(const CommandContext &context) const {
  bool hasDefaultLevel = optLevel == PlanFlags().optLevel;
  return spellFlag("--set", settings) + spellFlag("-I", includeFolders) +
         spellFlag("--triple", triple) + spellFlag("--cpu", cpu) +
         spellFlag("-O", hasDefaultLevel ? "" : std::to_string(optLevel)) +
         (context.diagnostics.strict ? " --strict" : "") +
         context.flags.repeat();
}

void RecipeFlags::declare(CLI::App &app) {
  CLI::Option *first =
      app.add_option("RECIPE", recipe,
                     "A recipe file, or a built-in recipe's name")
          ->type_name("");
  CLI::Option *second =
      app.add_option("INPUT", input,
                     "MLIR text or bytecode; - is standard input")
          ->type_name("");
  app.add_option("--pass-pipeline", pipeline,
                 "MLIR pipeline text, in place of RECIPE")
      ->type_name("TEXT");
  app.final_callback([=, this] {
    if (pipeline && second->count())
      throw CLI::ValidationError(
          "--pass-pipeline stands for RECIPE, so give only INPUT");
    if (pipeline)
      input = std::exchange(recipe, "");
    else if (!first->count())
      throw CLI::RequiredError("RECIPE");
    if (needsInput && !(pipeline ? first : second)->count())
      throw CLI::RequiredError("INPUT");
  });
  PlanFlags::declare(app);
}

ExitStatus pipeline_run::statusForUnusable(StringRef path) {
  return path == "-" || llvm::sys::fs::exists(path) ? ExitStatus::Misuse
                                                    : ExitStatus::Failed;
}

static bool looksLikeIR(StringRef path) {
  return path == "-" || path.ends_with(".mlir") || path.ends_with(".mlirbc");
}

LogicalResult RecipeFlags::loadRecipe(CommandContext &context) {
  failure = ExitStatus::Misuse;
  if (pipeline) {
    written = makeRecipeOfPipeline(*pipeline, context.diagnostics);
    return success(written != nullptr);
  }
  if (looksLikeIR(recipe)) {
    bool swapped = !input.empty() && !looksLikeIR(input);
    return context.diagnostics
        .error("'" + recipe + "' is an input, but stands where RECIPE belongs")
        .note(swapped ? "RECIPE and INPUT are swapped; write " +
                            shellQuote(input) + " " + shellQuote(recipe)
                      : "name a recipe first; `pipeline-run list recipes` "
                        "shows the built-in ones");
  }
  if (!namesRecipeFile(recipe) && llvm::sys::fs::is_directory(recipe) &&
      !llvm::is_contained(builtInRecipeNames(), recipe))
    return context.diagnostics.error("'" + recipe + "' is a folder")
        .note("name a recipe file in it; `pipeline-run test` takes folders");

  if (namesRecipeFile(recipe))
    failure = statusForUnusable(recipe);
  written = context.invocation.loader.loadRecipe(recipe);
  return success(written != nullptr);
}

std::optional<Plan> RecipeFlags::loadPlan(CommandContext &context) {
  LogicalResult resolved = resolve(context);
  if (failed(loadRecipe(context)))
    return std::nullopt;
  std::optional<Plan> plan = context.invocation.plan(*written, options);
  return succeeded(resolved) ? std::move(plan) : std::nullopt;
}

std::optional<RecipeFlags::Loaded>
RecipeFlags::loadPlanAndInput(CommandContext &context) {
  std::optional<Plan> plan = loadPlan(context);
  if (!plan)
    return std::nullopt;
  if (input.empty() && !needsInput)
    return Loaded{std::move(*plan)};

  failure = ExitStatus::Failed;
  Program *program = context.invocation.load(input);
  if (!program)
    return std::nullopt;
  return Loaded{std::move(*plan), program};
}

std::string RecipeFlags::repeatFiles() const {
  return (pipeline ? "--pass-pipeline " + shellQuote(*pipeline)
                   : shellQuote(recipe)) +
         " " + shellQuote(input);
}

void RecipeFlags::adviseReducing(const CommandContext &context) const {
  if (context.crashes.sawFailedStep && !context.diagnostics.quiet)
    Diagnostic::at({}, Severity::Note,
                   "to shrink the failure, run: pipeline-run reduce " +
                       repeatFiles() + repeat(context) + " -o reduced")
        .print(llvm::errs());
}

void OutputFlags::declare(CLI::App &app, bool hasFormats) {
  if (hasFormats)
    app.add_option("--format", format, "How to print the result")
        ->check(CLI::IsMember({"text", "json"}))
        ->type_name("");
  app.add_option("-o", path, "Write the result here, whole or not at all")
      ->type_name("FILE");
}

ExitStatus OutputFlags::write(CommandContext &context,
                              function_ref<void(raw_ostream &)> print) const {
  if (failed(checkOutputs(path, context.invocation.files.filesRead(),
                          context.diagnostics)))
    return ExitStatus::Misuse;
  return succeeded(printToFile(path, context.diagnostics, print))
             ? ExitStatus::Done
             : ExitStatus::Failed;
}
