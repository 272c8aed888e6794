#include "core/testing/tune/Tune.h"
#include "cli/CallFlags.h"
#include "cli/Interrupts.h"

#include "core/recipe/Parameters.h"
#include "core/report/Html.h"
#include "core/testing/tune/Output.h"
#include "passes/support/ByteSize.h"

#include "llvm/ADT/StringSwitch.h"

#include <filesystem>

namespace pipeline_run {
namespace {

class TuneCommand : public Command {
  void declare(CLI::App &app) override {
    recipe.declare(app);
    declareList(app, "--vary", varied,
                "A parameter to vary: over a list, or else over its choices or "
                "both booleans")
        ->type_name("NAME[=LIST]")
        ->required();
    app.add_option("--entry", entry, "The function to call (default: main)")
        ->type_name("NAME");
    declareList(app, "--arg", arguments, "One for each argument, as for exec")
        ->type_name("VALUE");
    app.add_option("--minimize", objective, "What decides (default: time)")
        ->check(CLI::IsMember({"time", "peak-bytes", "compile-time"}))
        ->type_name("");
    app.add_option("--per", outcome.per, "Divide times by this parameter")
        ->type_name("NAME");
    app.add_option("--max-peak-bytes", peakLimit,
                   "Configurations with a larger peak heap cannot win")
        ->type_name("SIZE");
    app.add_option("--trials", options.maxTrials,
                   "Try at most this many configurations")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000).description(""));
    app.add_option("--timeout", options.timeoutSeconds,
                   "Be done by then, with the best so far")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber.description(""));
    app.add_option("--trial-timeout", options.trialTimeoutSeconds,
                   "When a compilation or a call counts as endless (default: "
                   "by what others took)")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber.description(""));
    app.add_option("--seed", options.seed, "Of the search (default: 0)")
        ->type_name("N");
    app.add_option("--tolerance", options.tolerance,
                   "How far floats may differ (default: by their type)")
        ->type_name("NUMBER")
        ->check(CLI::NonNegativeNumber.description(""));
    jit.declare(app);
    jit.declareReference(app);
    app.add_option("-o", tunedPath,
                   "Write a recipe that includes RECIPE with the best values")
        ->type_name("FILE");
    app.add_option("--report", reports,
                   "Write a report: JSON, or a page if FILE ends in .html")
        ->type_name("FILE")
        ->allow_extra_args(false);
    app.add_option("--format", format, "How to print the result")
        ->check(CLI::IsMember({"text", "json"}))
        ->type_name("");
  }

  ExitStatus run(CommandContext &context) override {
    Invocation &invocation = context.invocation;
    // Trials are forks, and their times must be those of real work.
    invocation.options.isParallel = false;
    invocation.options.usesCache = false;
    if (failed(readGoal(context.diagnostics)) ||
        failed(recipe.resolve(context)))
      return ExitStatus::Misuse;
    if (failed(recipe.loadRecipe(context)) || recipe.written->hasErrors)
      return recipe.failure;
    const Recipe *written = recipe.written.get();
    std::optional<tune::Space> space = tune::Space::parse(
        varied, *written, recipe.options.settings, context.diagnostics);
    if (!space)
      return ExitStatus::Misuse;
    std::optional<Environment> environment =
        options.call.entry.empty() ? Environment{invocation, recipe.options}
                                   : jit.resolve(context, recipe.options);
    if (!environment)
      return ExitStatus::Misuse;
    Program *input = invocation.load(recipe.input);
    if (!input)
      return ExitStatus::Failed;

    outcome.recipe = written->name;
    outcome.input = recipe.input;
    outcome.space = std::move(*space);
    options.outputs = reports;
    options.outputs.push_back(tunedPath);
    options.progress = context.flags.quiet ? nullptr : &llvm::errs();
    options.isInterrupted = catchInterrupts();
    if (failed(tune::tune(*written, *input, options, *environment, outcome)))
      return ExitStatus::Misuse;
    return report(*written, context);
  }

  LogicalResult readGoal(Diagnostics &diagnostics) {
    outcome.objective = llvm::StringSwitch<tune::Objective>(objective)
                            .Case("peak-bytes", tune::Objective::PeakBytes)
                            .Case("compile-time", tune::Objective::CompileTime)
                            .Default(tune::Objective::Time);
    bool calls = outcome.objective != tune::Objective::CompileTime ||
                 !entry.empty() || !arguments.empty();
    if (calls)
      options.call.entry = entry.empty() ? "main" : entry;
    for (const std::string &text : arguments)
      options.call.arguments.push_back({text});
    if (!calls && (peakLimit || !outcome.per.empty()))
      return diagnostics
          .error("--max-peak-bytes and --per need a function to call")
          .note("name it with --entry");
    if (tunedPath == "-")
      return diagnostics.error(
          "standard output has the table, so -o needs a file");
    outcome.peakLimit = peakLimit ? parseSize(*peakLimit) : std::nullopt;
    if (peakLimit && !outcome.peakLimit)
      return diagnostics
          .error("--max-peak-bytes takes a size, not '" + *peakLimit + "'")
          .note("write bytes, or a number with kB, MB, GB, KiB, MiB or GiB");
    return success();
  }

  ExitStatus report(const Recipe &written, CommandContext &context) {
    Diagnostics &diagnostics = context.diagnostics;
    bool allWritten = true;
    auto write = [&](StringRef path, function_ref<void(raw_ostream &)> print) {
      allWritten &= succeeded(printToFile(path, diagnostics, print));
    };
    write("-", [&](raw_ostream &os) {
      (format == "json" ? tune::printJson : tune::printTable)(outcome, os);
    });
    for (const std::string &path : reports)
      write(path, [&](raw_ostream &os) {
        (namesPage(path) ? tune::printPage : tune::printJson)(outcome, os);
      });
    if (!outcome.best())
      return explainNoWinner(diagnostics);

    if (!tunedPath.empty()) {
      Node target = findTarget(written, diagnostics);
      tune::TunedRecipe tuned{nameFromTunedRecipe(), recipe.options.settings,
                              target, recipe.options.target.cpu};
      write(tunedPath, [&](raw_ostream &os) {
        if (StringRef(tunedPath).ends_with(".json"))
          tuned.printJson(outcome, os);
        else
          tuned.printYaml(outcome, os);
      });
    }
    return allWritten ? ExitStatus::Done : ExitStatus::Failed;
  }

  ExitStatus explainNoWinner(Diagnostics &diagnostics) const {
    if (outcome.candidates.empty()) {
      diagnostics.error("no trial was finished");
      return ExitStatus::Failed;
    }
    const tune::Candidate &closest = *outcome.ranking().front();
    const std::optional<tune::Problem> &problem = closest.measurement->problem;
    if (problem)
      llvm::errs() << problem->log;
    diagnostics.error("no configuration can win")
        .note(problem ? outcome.space.describe(closest.point) + ": " +
                            problem->summary
                      : "the least peak heap is " +
                            std::to_string(*closest.measurement->peakBytes) +
                            " bytes, with " +
                            outcome.space.describe(closest.point));
    bool isMisuse =
        llvm::all_of(outcome.candidates, [](const tune::Candidate &candidate) {
          return candidate.measurement->problem &&
                 candidate.measurement->problem->isMisuse;
        });
    return isMisuse ? ExitStatus::Misuse : ExitStatus::Failed;
  }

  /// The recipe's target, with the best values for any parameters in it.
  Node findTarget(const Recipe &written, Diagnostics &diagnostics) const {
    if (!StringRef(written.target.str()).contains('$'))
      return written.target;
    Parameters parameters(
        written,
        outcome.space.apply(outcome.best()->point, recipe.options.settings), {},
        {}, diagnostics);
    return parameters.substitute(written.target).value_or(Node());
  }

  /// An `include` starts at the folder of the file that holds it.
  std::string nameFromTunedRecipe() const {
    namespace fs = std::filesystem;
    if (!namesRecipeFile(recipe.recipe))
      return recipe.recipe;
    std::error_code ignored;
    std::string path = fs::proximate(
        recipe.recipe, fs::absolute(tunedPath, ignored).parent_path(), ignored);
    return namesRecipeFile(path) ? path : "./" + path;
  }

  RecipeFlags recipe{/*needsInput=*/true};
  JitFlags jit;
  std::vector<std::string> varied, arguments, reports;
  std::string entry, objective, tunedPath, format;
  std::optional<std::string> peakLimit;
  tune::TuneOptions options;
  tune::Outcome outcome;
};

} // namespace

std::unique_ptr<Command> makeTuneCommand() {
  return std::make_unique<TuneCommand>();
}

} // namespace pipeline_run
