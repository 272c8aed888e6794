#include "cli/CallFlags.h"

#include "core/support/Text.h"

#include <spdlog/fmt/fmt.h>

namespace pipeline_run {

CLI::Option *declareList(CLI::App &app, const std::string &flag,
                         std::vector<std::string> &values,
                         const std::string &description) {
  // As a list option, CLI11 would take "[1, 2]" apart.
  return app
      .add_option_function<std::string>(
          flag, [&values](const std::string &text) { values.push_back(text); },
          description)
      ->trigger_on_parse();
}

void JitFlags::declare(CLI::App &app) {
  app.add_option("--shared-libs", sharedLibraries,
                 "Libraries for the compiled code to call")
      ->type_name("LIB,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void JitFlags::declareReference(CLI::App &app) {
  app.add_option("--reference", reference,
                 "How the input is run, to compare with (default: auto, which "
                 "interprets it if it can)")
      ->check(CLI::IsMember({"auto", "interpreter", "compiled"}))
      ->type_name("");
}

std::optional<Environment> JitFlags::resolve(CommandContext &context,
                                             const PlanOptions &options) const {
  if (!isHostCompatible(options.target)) {
    context.diagnostics
        .error("this machine cannot run code for " + options.target.triple)
        .note("leave out --triple");
    return std::nullopt;
  }
  Environment environment{
      context.invocation,
      options,
      {{options.target, sharedLibraries, context.invocation.cache()}}};
  if (reference != "auto")
    environment.reference = reference == "compiled"
                                ? ReferenceKind::Compiled
                                : ReferenceKind::Interpreter;
  return environment;
}

std::string JitFlags::repeat(const CommandContext &context,
                             const PlanFlags &plan) const {
  return spellFlag("--shared-libs", sharedLibraries) +
         spellFlag("--reference", reference == "auto" ? "" : reference) +
         plan.repeat(context);
}

void CallCommand::declare(CLI::App &app) {
  recipe.declare(app);
  app.add_option("--entry", entry, "The function to call (default: main)")
      ->type_name("NAME");
  declareList(
      app, "--arg", arguments,
      "One for each argument: a number, nested lists, an MLIR literal, a "
      ".npy file, or random[:SEED[:SHAPE]]")
      ->type_name("VALUE");
  jit.declare(app);
}

void CallCommand::declareComparison(CLI::App &app) {
  compares = true;
  jit.declareReference(app);
  app.add_option("--tolerance", tolerance,
                 "How far floats may differ (default: by their type)")
      ->type_name("NUMBER")
      ->check(CLI::NonNegativeNumber.description(""));
}

ExitStatus CallCommand::run(CommandContext &context) {
  context.invocation.options.isParallel = !compares;
  std::optional<RecipeFlags::Loaded> loaded = recipe.loadPlanAndInput(context);
  if (!loaded)
    return recipe.failure;
  std::optional<Environment> environment = jit.resolve(context, recipe.options);
  if (!environment)
    return ExitStatus::Misuse;

  CallRequest request{entry};
  for (const std::string &text : arguments)
    request.arguments.push_back({text});
  ExitStatus status =
      call(context, loaded->plan, *loaded->input, request, *environment);
  if (status != ExitStatus::Done)
    recipe.adviseReducing(context);
  return status;
}

std::string CallCommand::repeatForPlainRecipe(const CommandContext &context,
                                              bool calls) const {
  PlanFlags plain = recipe;
  plain.settings.clear();
  plain.includeFolders.clear();
  return calls ? jit.repeat(context, plain) : plain.repeat(context);
}

std::string CallCommand::repeat(const CommandContext &context) const {
  return recipe.repeatFiles() + spellFlag("--entry", entry) +
         spellFlag("--arg", arguments) +
         spellFlag("--tolerance", tolerance ? fmt::to_string(*tolerance) : "") +
         jit.repeat(context, recipe);
}

} // namespace pipeline_run
