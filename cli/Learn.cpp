#include "cli/Command.h"

#include "core/authoring/Learn.h"
#include "core/support/Files.h"

#include "llvm/Support/Threading.h"

using namespace pipeline_run;

namespace {
class LearnCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app);
    app.add_option("MORE", samples, "Further inputs on which the recipe works")
        ->type_name("");
    output.declare(app, /*hasFormats=*/false);
  }

  ExitStatus run(CommandContext &context) override {
    context.invocation.options.isParallel = false;
    std::optional<Plan> plan = flags.loadPlan(context);
    if (!plan)
      return flags.failure;
    samples.insert(samples.begin(), flags.input);
    if (failed(checkOutputs(output.path, samples, context.diagnostics)))
      return ExitStatus::Misuse;

    std::string contracts;
    ExitStatus status =
        learnContracts(*plan, samples,
                       llvm::hardware_concurrency(context.flags.threads)
                           .compute_thread_count(),
                       context.invocation, contracts);
    if (status != ExitStatus::Done)
      return status;
    return output.write(context, [&](raw_ostream &os) { os << contracts; });
  }

private:
  RecipeFlags flags{/*needsInput=*/true};
  std::vector<std::string> samples;
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeLearnCommand() {
  return std::make_unique<LearnCommand>();
}
