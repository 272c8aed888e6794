#ifndef PIPELINE_RUN_CLI_COMMAND_H
#define PIPELINE_RUN_CLI_COMMAND_H

#include "cli/CrashReplay.h"
#include "cli/SessionFlags.h"
#include "core/session/Invocation.h"

#include <CLI/App.hpp>

namespace pipeline_run {

/// The flags that every command takes.
struct CommonFlags {
  bool strict = false, quiet = false, verbose = false;
  bool allowHostAccess = false, allowUnregisteredDialects = false;
  /// Whether a `--mlir-print-ir-*` flag was given.
  bool printIR = false;
  /// 0 for one a core.
  unsigned threads = 0;
  std::vector<std::string> plugins;
  SessionFlags session;

  /// Those that another command needs to repeat this one's work, each with a
  /// space before it.
  std::string repeat() const;
};

/// What a command works with: the engine, set up as the common flags say.
struct CommandContext {
  CommandContext(const mlir::DialectRegistry &dialects, CommonFlags given);

  CommonFlags flags;
  Session session;
  Invocation invocation;
  /// Unless this is Done, an error in the flags has been reported.
  ExitStatus status = flags.session.apply(flags, invocation);
  Registry &registry = session.registry();
  Diagnostics &diagnostics = invocation.diagnostics;
  CrashExecutor crashes{diagnostics};
};

/// A subcommand: flags in, one call, exit status out.
class Command {
public:
  virtual ~Command() = default;
  /// Removes the arguments that aren't to be parsed as flags.
  virtual void takeOwnArguments(std::vector<std::string> &arguments) {}
  /// Adds the command's arguments and flags.
  virtual void declare(CLI::App &app) = 0;
  virtual ExitStatus run(CommandContext &context) = 0;
};

std::unique_ptr<Command> makeRunCommand();
std::unique_ptr<Command> makeCheckCommand();
std::unique_ptr<Command> makeExplainCommand();
std::unique_ptr<Command> makeExecCommand();
std::unique_ptr<Command> makeTestCommand();
std::unique_ptr<Command> makeBisectCommand();
std::unique_ptr<Command> makeReduceCommand();
std::unique_ptr<Command> makeTuneCommand();
std::unique_ptr<Command> makeListCommand();
std::unique_ptr<Command> makeDescribeCommand();
std::unique_ptr<Command> makeSchemaCommand();
std::unique_ptr<Command> makeImportCommand();
std::unique_ptr<Command> makeLearnCommand();
std::unique_ptr<Command> makeNewCommand();
std::unique_ptr<Command> makeLspCommand();

/// How a command ends that could not use the file at `path`: a missing file is
/// a failure, and one with wrong contents a misuse.
ExitStatus statusForUnusable(StringRef path);

/// `flag` before each value that is not empty, and a space before each flag.
std::string spellFlag(StringRef flag, ArrayRef<std::string> values);

/// Adds `--split-input-file[=MARKER]`. Without the flag, `marker` stays empty.
void declareSplitFlag(CLI::App &app, std::string &marker);

/// `-I`, `--set` and the target flags.
struct PlanFlags {
  std::vector<std::string> includeFolders, settings;
  std::string triple, cpu;
  unsigned optLevel = 3;
  /// Set by `resolve`.
  PlanOptions options;

  void declare(CLI::App &app);
  /// A failure is a misuse. `options` then still serve to find the errors in a
  /// recipe.
  LogicalResult resolve(CommandContext &context);
  /// These flags and the common ones, each with a space before it.
  std::string repeat(const CommandContext &context) const;
};

/// RECIPE and INPUT, with the flags that shape the plan.
struct RecipeFlags : PlanFlags {
  explicit RecipeFlags(bool needsInput) : needsInput(needsInput) {}

  bool needsInput;
  std::string recipe, input;
  /// The text of `--pass-pipeline`. With it, `recipe` is empty.
  std::optional<std::string> pipeline;
  /// The recipe as it is written, once it has been loaded.
  std::shared_ptr<const Recipe> written;
  /// How the command ends if a function below fails.
  ExitStatus failure = ExitStatus::Misuse;

  void declare(CLI::App &app);
  /// Sets `written`. A recipe that has errors is no failure yet.
  LogicalResult loadRecipe(CommandContext &context);
  std::optional<Plan> loadPlan(CommandContext &context);

  struct Loaded {
    Plan plan;
    /// Null if INPUT was left out.
    Program *input = nullptr;
  };
  /// Also reads and parses INPUT.
  std::optional<Loaded> loadPlanAndInput(CommandContext &context);

  /// RECIPE and INPUT, for another command.
  std::string repeatFiles() const;
  /// If a step has failed, prints the command that reduces the failure.
  void adviseReducing(const CommandContext &context) const;
};

/// `--format`, and `-o` for the commands that print a result.
struct OutputFlags {
  std::string format = "text", path = "-";

  void declare(CLI::App &app, bool hasFormats = true);
  bool isJson() const { return format == "json"; }
  ExitStatus write(CommandContext &context,
                   function_ref<void(raw_ostream &)> print) const;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CLI_COMMAND_H
