#include "core/testing/Bisect.h"
#include "cli/CallFlags.h"

namespace pipeline_run {
namespace {

class BisectCommand : public CallCommand {
  void declare(CLI::App &app) override {
    CallCommand::declare(app);
    app.add_option("--tolerance", options.tolerance,
                   "How far floats may differ (default: by their type)")
        ->type_name("NUMBER")
        ->check(CLI::NonNegativeNumber.description(""));
    app.add_option("--timeout", timeoutSeconds,
                   "When a call counts as endless (default: 10 s more than "
                   "100 times the input's)")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber.description(""));
    app.add_option("--dump-dir", options.folder,
                   "Where to leave the IR before and after the step (default: "
                   "a new temporary folder)")
        ->type_name("DIR");
  }

  ExitStatus run(CommandContext &context) override {
    context.invocation.options.isParallel = false;
    return CallCommand::run(context);
  }

  ExitStatus call(CommandContext &, const Plan &plan, Program &program,
                  const CallRequest &request,
                  Environment environment) override {
    environment.callOptions.child.timeoutSeconds = timeoutSeconds;
    return bisect(plan, program, request, options, std::move(environment),
                  llvm::outs());
  }

  BisectOptions options;
  std::optional<double> timeoutSeconds;
};

} // namespace

std::unique_ptr<Command> makeBisectCommand() {
  return std::make_unique<BisectCommand>();
}

} // namespace pipeline_run
