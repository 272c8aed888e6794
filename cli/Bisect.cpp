#include "core/testing/Bisect.h"
#include "cli/CallFlags.h"

namespace pipeline_run {
namespace {

class BisectCommand : public CallCommand {
  void declare(CLI::App &app) override {
    CallCommand::declare(app);
    declareComparison(app);
    app.add_option("--timeout", timeoutSeconds,
                   "When a call counts as endless (default: 10 s more than "
                   "100 times the input's)")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber.description(""));
    app.add_option("--dump-dir", folder,
                   "Where to leave the IR before and after the step (default: "
                   "a new temporary folder)")
        ->type_name("DIR");
  }

  ExitStatus call(CommandContext &context, const Plan &plan, Program &program,
                  const CallRequest &request,
                  Environment environment) override {
    environment.callOptions.child.timeoutSeconds = timeoutSeconds;
    Bisection found;
    ExitStatus status =
        bisect(plan, program, request, tolerance, environment, found);
    if (status != ExitStatus::Done)
      return status;
    printVerdict(found, request.entry, folder, context.diagnostics,
                 llvm::outs());
    if (found.difference.empty())
      return context.diagnostics.errorCount() ? ExitStatus::Failed : status;
    llvm::outs() << "  to shrink it, run: pipeline-run reduce "
                 << repeat(context) << " -o reduced\n";
    return ExitStatus::Failed;
  }

  std::string folder;
  std::optional<double> timeoutSeconds;
};

} // namespace

std::unique_ptr<Command> makeBisectCommand() {
  return std::make_unique<BisectCommand>();
}

} // namespace pipeline_run
