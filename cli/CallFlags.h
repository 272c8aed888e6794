#ifndef PIPELINE_RUN_CLI_CALLFLAGS_H
#define PIPELINE_RUN_CLI_CALLFLAGS_H

#include "cli/Command.h"
#include "core/testing/Exec.h"

namespace pipeline_run {

/// Adds a flag that may be repeated, and whose every use is one value as
/// written.
CLI::Option *declareList(CLI::App &app, const std::string &flag,
                         std::vector<std::string> &values,
                         const std::string &description);

/// What every command that executes code takes.
struct JitFlags {
  std::vector<std::string> sharedLibraries;
  std::string reference = "auto";

  void declare(CLI::App &app);
  /// Adds `--reference`, for a command that compares with the input.
  void declareReference(CLI::App &app);
  /// Nothing after an error, which is a misuse.
  std::optional<Environment> resolve(CommandContext &context,
                                     const PlanOptions &options) const;
  /// These flags, `plan`'s and the common ones, each with a space before it.
  std::string repeat(const CommandContext &context,
                     const PlanFlags &plan) const;
};

/// A command that runs a recipe in order to call one function.
class CallCommand : public Command {
public:
  void declare(CLI::App &app) override;
  ExitStatus run(CommandContext &context) override;

protected:
  virtual ExitStatus call(CommandContext &context, const Plan &plan,
                          Program &program, const CallRequest &request,
                          Environment environment) = 0;
  /// Adds `--reference` and `--tolerance`, for a command that compares runs.
  /// Those are made in forks, which have none of the session's threads.
  void declareComparison(CLI::App &app);
  /// The same recipe, input and call, for another command.
  std::string repeat(const CommandContext &context) const;
  /// The flags that a recipe without parameters or includes still needs, to be
  /// run, or also to have its output called.
  std::string repeatForPlainRecipe(const CommandContext &context,
                                   bool calls) const;

  std::optional<double> tolerance;

private:
  RecipeFlags recipe{/*needsInput=*/true};
  JitFlags jit;
  bool compares = false;
  std::string entry = "main";
  std::vector<std::string> arguments;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CLI_CALLFLAGS_H
