#include "core/testing/reduce/Reduce.h"
#include "cli/CallFlags.h"
#include "cli/Interrupts.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Threading.h"

namespace pipeline_run {
namespace {

class ReduceCommand : public CallCommand {
  void declare(CLI::App &app) override {
    CallCommand::declare(app);
    declareComparison(app);
    app.add_option("-o", options.folder,
                   "Where to write recipe.yaml and input.mlir")
        ->type_name("DIR")
        ->required();
    error = app.add_option("--error", options.text,
                           "The failure is a diagnostic that holds this");
    test = app.add_option("--test", options.text,
                          "The failure is `PROGRAM recipe.yaml input.mlir` "
                          "exiting with 0")
               ->type_name("PROGRAM")
               ->excludes(error);
    for (const char *name : {"--entry", "--arg", "--tolerance", "--reference"})
      callFlags.push_back(
          app.get_option(name)->excludes(error)->excludes(test));
    app.add_option("--timeout", options.timeoutSeconds,
                   "Stop then, with the best so far, as Ctrl-C does")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber.description(""));
  }

  ExitStatus call(CommandContext &context, const Plan &plan, Program &program,
                  const CallRequest &request,
                  Environment environment) override {
    using Goal = ReduceOptions::Goal;
    if (llvm::any_of(callFlags,
                     [](CLI::Option *flag) { return flag->count(); }))
      options.goal = Goal::WrongResult;
    else if (error->count() || test->count())
      options.goal = test->count() ? Goal::UsersTest : Goal::Diagnostic;
    if (options.goal == Goal::UsersTest &&
        failed(findTest(context.diagnostics)))
      return ExitStatus::Misuse;

    options.call = request;
    options.tolerance = tolerance;
    options.jobs = llvm::hardware_concurrency(context.flags.threads)
                       .compute_thread_count();
    options.progress = context.flags.quiet ? nullptr : &llvm::errs();
    options.isInterrupted = catchInterrupts();
    options.flagsToRepeat =
        repeatForPlainRecipe(context, options.goal == Goal::WrongResult);
    // The parameters have gone into the plan, and candidates have none.
    environment.planOptions.settings.clear();
    return reduce(plan, program, options, environment, llvm::outs());
  }

  /// A file in the current folder comes before one on the `PATH`.
  LogicalResult findTest(Diagnostics &diagnostics) {
    if (llvm::sys::fs::can_execute(options.text)) {
      if (!StringRef(options.text).contains('/'))
        options.text = "./" + options.text;
      return success();
    }
    llvm::ErrorOr<std::string> found =
        llvm::sys::findProgramByName(options.text);
    if (!found || !llvm::sys::fs::can_execute(*found))
      return diagnostics.error("'" + options.text +
                               "' is no executable program");
    options.text = *found;
    return success();
  }

  ReduceOptions options;
  CLI::Option *error = nullptr, *test = nullptr;
  std::vector<CLI::Option *> callFlags;
};

} // namespace

std::unique_ptr<Command> makeReduceCommand() {
  return std::make_unique<ReduceCommand>();
}

} // namespace pipeline_run
