#include "cli/CallFlags.h"

namespace pipeline_run {
namespace {

class ExecCommand : public CallCommand {
  void declare(CLI::App &app) override {
    CallCommand::declare(app);
    CLI::Option *interpret =
        app.add_flag("--interpret", interprets,
                     "Interpret the recipe's output as it stands, and report "
                     "undefined behaviour");
    app.add_option("--repeat", repeatCount,
                   "Time this many more calls, without heap checks")
        ->type_name("N")
        ->check(CLI::Range(1, 100'000'000).description(""))
        ->excludes(interpret);
    app.add_option("--save", saveFolder, "Write the results here as .npy files")
        ->type_name("DIR");
    app.add_option("--to", lastStep,
                   "Stop the recipe after this stage or step number")
        ->type_name("STEP");
    output.declare(app);
  }

  ExitStatus call(CommandContext &context, const Plan &plan, Program &program,
                  const CallRequest &request,
                  Environment environment) override {
    environment.steps = selectSteps(plan, "", lastStep, context.diagnostics);
    if (!environment.steps)
      return ExitStatus::Misuse;
    environment.callOptions.repeat = repeatCount;
    if (output.isJson())
      environment.callOptions.child.output = ChildOptions::Output::AllToStderr;
    std::string advice =
        "to find the step that causes it, if one does, run: pipeline-run "
        "bisect " +
        repeat(context);

    CallResult result;
    ExitStatus status =
        execute(plan, program, {request.entry, request.arguments, interprets},
                environment, advice, result);
    if (status != ExitStatus::Done)
      return status;
    if (!saveFolder.empty() &&
        failed(saveResults(result, saveFolder, context.diagnostics)))
      return ExitStatus::Failed;
    status = output.write(context, [&](raw_ostream &os) {
      (output.isJson() ? printJSON : printResults)(result, os);
    });
    if (!output.isJson() && !context.diagnostics.quiet)
      printTimes(result, llvm::errs());
    return status;
  }

  OutputFlags output;
  bool interprets = false;
  unsigned repeatCount = 0;
  std::string saveFolder, lastStep;
};

} // namespace

std::unique_ptr<Command> makeExecCommand() {
  return std::make_unique<ExecCommand>();
}

} // namespace pipeline_run
