#include "pipeline-run/Main.h"

#include "cli/MLIRFlags.h"
#include "cli/Plugins.h"
#include "core/codegen/Emit.h"
#include "core/recipe/BuiltIn.h"
#include "core/support/Text.h"
#include "passes/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/Process.h"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <sstream>

using namespace pipeline_run;

namespace {
struct CommandInfo {
  StringRef name, summary;
  std::unique_ptr<Command> (*make)();
};
} // namespace

static constexpr CommandInfo commands[] = {
    {"run", "Run a recipe (the default command)", makeRunCommand},
    {"check", "Validate a recipe and check its dependencies; run nothing",
     makeCheckCommand},
    {"explain", "Print the numbered, fully expanded plan", makeExplainCommand},
    {"exec", "Run a recipe, compile the result and call a function",
     makeExecCommand},
    {"test", "Run the tests in recipe files, or in folders of them",
     makeTestCommand},
    {"bisect", "Name the first step that changes a function's results",
     makeBisectCommand},
    {"reduce", "Shrink a failing recipe and input to a small case",
     makeReduceCommand},
    {"tune", "Find the best values of a recipe's parameters by measuring",
     makeTuneCommand},
    {"list", "List the passes and built-in recipes", makeListCommand},
    {"describe", "Show a pass's or recipe's options and contract",
     makeDescribeCommand},
    {"schema", "Print the JSON Schema of recipes", makeSchemaCommand},
    {"import",
     "Make a recipe from a command, script, Makefile, lit test or reproducer",
     makeImportCommand},
    {"learn", "Watch a working recipe, and write its passes' contracts",
     makeLearnCommand},
    {"new", "Write a commented starter recipe", makeNewCommand},
    {"lsp", "Serve an editor, by the Language Server Protocol", makeLspCommand},
};

static const CommandInfo *findCommand(StringRef name) {
  const auto *found = llvm::find_if(commands, [&](const CommandInfo &command) {
    return command.name == name;
  });
  return found == std::end(commands) ? nullptr : found;
}

/// Removes the command's name from `arguments`. Flags that every command takes
/// may stand before it. A word after one of `run`'s flags that take a name is
/// that name.
static const CommandInfo *takeCommand(std::vector<std::string> &arguments) {
  for (auto argument = arguments.begin(); argument < arguments.end();
       ++argument) {
    if (const CommandInfo *command = findCommand(*argument)) {
      arguments.erase(argument);
      return command;
    }
    if (!StringRef(*argument).starts_with("-") ||
        llvm::is_contained({"-o", "-I", "--from", "--to", "--dump-dir",
                            "--report", "--trace", "--depfile",
                            "--pass-pipeline"},
                           StringRef(*argument)))
      break;
    if (llvm::is_contained(
            {"-j", "--load-plugin", "--contracts", "--cache", "--cache-size"},
            StringRef(*argument)) &&
        argument + 1 < arguments.end())
      ++argument;
  }
  return nullptr;
}

/// Removes each `FLAG VALUE` or `FLAG=VALUE`, and returns the values.
static std::vector<std::string>
takeValues(std::vector<std::string> &arguments, StringRef flag,
           function_ref<bool(StringRef)> isValue) {
  std::vector<std::string> values, others;
  for (size_t i = 0; i < arguments.size(); ++i) {
    auto [name, value] = StringRef(arguments[i]).split('=');
    if (name == flag && isValue(value))
      values.push_back(value.str());
    else if (arguments[i] == flag && i + 1 < arguments.size() &&
             isValue(arguments[i + 1]))
      values.push_back(arguments[++i]);
    else
      others.push_back(arguments[i]);
  }
  arguments = std::move(others);
  return values;
}

static void chooseColor(std::vector<std::string> &arguments) {
  auto isChoice = [](StringRef word) {
    return llvm::is_contained({"auto", "always", "never"}, word);
  };
  std::vector<std::string> choices = takeValues(arguments, "--color", isChoice);
  std::string choice = choices.empty() ? "auto" : choices.back();
  if (std::erase(arguments, "--color"))
    choice = "always";
  if (choice == "auto" &&
      !llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty())
    choice = "never";
  llvm::errs().enable_colors(choice == "auto" ? llvm::errs().has_colors()
                                              : choice == "always");
}

static void declareCommonFlags(CLI::App &app, CommonFlags &flags) {
  CLI::App &common = *app.add_option_group("Flags of every command");
  common.add_flag("--strict", flags.strict, "Turn warnings into errors");
  common
      .add_option(
          "-j,--jobs", flags.threads,
          "Threads (default: one a core); the output is the same for any")
      ->check(CLI::Range(1, 1024))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  common.add_flag("--allow-host-access", flags.allowHostAccess,
                  "Permit passes that start programs or write files");
  common.add_flag("--allow-unregistered-dialect",
                  flags.allowUnregisteredDialects,
                  "Accept ops of unknown dialects");
  common.add_flag("-v,--verbose", flags.verbose,
                  "Log each step, and what passes say of their decisions");
  common.add_flag("-q,--quiet", flags.quiet, "Print only errors");
  flags.session.declare(common);
  // These two are taken out earlier, and stand here for the help.
  common
      .add_option("--load-plugin", flags.plugins,
                  "Load an MLIR pass or dialect plugin")
      ->type_name("LIB");
  common
      .add_option("--color", "When to colour diagnostics; NO_COLOR is honoured")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->type_name("");
  app.set_version_flag("--version", "pipeline-run " PIPELINE_RUN_VERSION
                                    " (MLIR " LLVM_VERSION_STRING ")");
}

static std::string describeCommands() {
  std::string text = "Runs, checks and tests MLIR pass pipelines written as "
                     "YAML recipes.\n\nCommands:\n";
  for (const CommandInfo &command : commands)
    text += llvm::formatv("  {0,-10}{1}\n", command.name, command.summary);
  return text +
         "\n`pipeline-run COMMAND --help` describes one. This is `run`:\n";
}

static void reportUnexpected(ArrayRef<std::string> extras, const CLI::App &app,
                             Diagnostics &diagnostics) {
  std::vector<std::string> flags;
  for (const CLI::Option *option : app.get_options())
    for (const std::string &name : option->get_lnames())
      flags.push_back("--" + name);
  const std::string *flag = llvm::find_if(
      extras, [](StringRef extra) { return extra.starts_with("-"); });
  if (flag == extras.end()) {
    diagnostics.error("unexpected argument '" + extras.front() + "'")
        .note("see `" + app.get_name() + " --help`");
    return;
  }
  StringRef name = StringRef(*flag).split('=').first;
  diagnostics.error("unknown flag '" + name + "'")
      .note(PassEntry::lookup(name.ltrim('-'))
                ? "passes go in a recipe, or in --pass-pipeline; `pipeline-run "
                  "import` makes "
                  "a recipe from an mlir-opt command line"
                : didYouMean(name, flags))
      .note("see `" + app.get_name() + " --help`");
}

/// Returns a status if the command is over: after an error, or the help.
static std::optional<ExitStatus> parse(CLI::App &app,
                                       std::vector<std::string> arguments,
                                       Diagnostics &diagnostics) {
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
    return std::nullopt;
  } catch (const CLI::Success &request) {
    std::ostringstream help;
    app.exit(request, help);
    llvm::outs() << help.str();
    return ExitStatus::Done;
  } catch (const CLI::ParseError &error) {
    if (std::vector<std::string> extras = app.remaining(); !extras.empty())
      reportUnexpected(extras, app, diagnostics);
    else
      diagnostics.error(error.what())
          .note("see `" + app.get_name() + " --help`");
    return ExitStatus::Misuse;
  }
}

static ExitStatus dispatch(std::vector<std::string> arguments,
                           mlir::DialectRegistry &dialects) {
  CommonFlags flags;
  // An argument for the tool may look like one of our own flags.
  auto isGiven = [](StringRef value) { return !value.empty(); };
  flags.session.toolArguments = takeValues(arguments, "--tool-arg", isGiven);
  flags.session.tools = takeValues(arguments, "--tool", isGiven);
  flags.plugins = takeValues(arguments, "--load-plugin", isGiven);
  chooseColor(arguments);
  // For errors in the command line, which come before there is an invocation.
  Diagnostics diagnostics(llvm::errs());

  mlir::registerAllDialects(dialects);
  mlir::registerAllExtensions(dialects);
  registerGPUTranslations(dialects);
  mlir::registerAllPasses();
  if (failed(loadPlugins(flags.plugins, dialects, diagnostics)))
    return ExitStatus::Failed;
  // Last, so that a host's or plugin's real `enzyme` or `flow` is kept.
  registerProjectPasses(dialects);

  if (!arguments.empty() && arguments[0] == "help")
    arguments[0] = "--help";
  const CommandInfo *info = takeCommand(arguments);
  if (!info && !arguments.empty() && !namesRecipeFile(arguments[0]) &&
      !llvm::is_contained(builtInRecipeNames(), arguments[0])) {
    auto names = llvm::map_to_vector(commands, [](const CommandInfo &command) {
      return command.name.str();
    });
    if (std::string meant = didYouMean(arguments[0], names);
        !meant.empty() && arguments[0][0] != '-') {
      diagnostics
          .error("'" + arguments[0] +
                 "' is neither a command nor a built-in recipe")
          .note(meant);
      return ExitStatus::Misuse;
    }
  }

  std::unique_ptr<Command> command = info ? info->make() : makeRunCommand();
  command->takeOwnArguments(arguments);
  // LLVM's tools take a long flag with one dash too.
  for (std::string &argument : arguments)
    if (StringRef(argument).split('=').first == "-pass-pipeline")
      argument.insert(0, "-");
  if (failed(applyMLIRFlags(arguments, flags, diagnostics)))
    return ExitStatus::Misuse;

  CLI::App app(info ? info->summary.str() : describeCommands(),
               info ? "pipeline-run " + info->name.str() : "pipeline-run");
  command->declare(app);
  declareCommonFlags(app, flags);
  if (std::optional<ExitStatus> status =
          parse(app, std::move(arguments), diagnostics))
    return *status;

  spdlog::set_default_logger(spdlog::stderr_logger_mt("pipeline-run"));
  spdlog::set_pattern("%n: %v");
  spdlog::set_level(flags.verbose ? spdlog::level::debug : spdlog::level::warn);
  auto context = std::make_unique<CommandContext>(dialects, std::move(flags));
  ExitStatus status = context->status;
  if (status == ExitStatus::Done)
    status = command->run(*context);
  // The process is about to end, and freeing a large module takes as long as a
  // pass.
  llvm::BuryPointer(std::move(context));
  return status;
}

/// Fails if standard output has lost anything that was written to it.
static LogicalResult flushOutput() {
  llvm::outs().flush();
  std::error_code error = llvm::outs().error();
  llvm::outs().clear_error();
  if (!error)
    return success();
  return Diagnostics(llvm::errs())
      .error("cannot write to standard output: " + error.message());
}

int pipeline_run::runMain(int argc, char **argv,
                          mlir::DialectRegistry &dialects) {
  nowMs(); // Starts the clock.
  installCrashHandler(argv);
  // A closed pipe ends the run quietly, even if the parent ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  ExitStatus status = dispatch({argv + 1, argv + argc}, dialects);
  if (failed(flushOutput()))
    status = std::max(status, ExitStatus::Failed);
  return llvm::to_underlying(finishReplay(status));
}
