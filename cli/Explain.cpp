#include "cli/Command.h"

#include "core/authoring/Explain.h"

using namespace pipeline_run;

namespace {
class ExplainCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app);
    output.declare(app);
    app.add_flag("--pipeline", asPipeline, "Print MLIR pipeline text alone");
  }

  ExitStatus run(CommandContext &context) override {
    std::optional<RecipeFlags::Loaded> loaded = flags.loadPlanAndInput(context);
    if (!loaded)
      return flags.failure;
    const Plan &plan = loaded->plan;
    Forecast forecast(plan.steps, loaded->input, context.registry);
    if (!asPipeline)
      return output.write(context, [&](raw_ostream &os) {
        (output.isJson() ? printPlanAsJson : printPlan)(plan, forecast, os);
      });

    std::optional<std::string> text = planAsPipelineText(
        plan, forecast, context.registry, context.diagnostics);
    if (!text)
      return ExitStatus::Misuse;
    return output.write(context, [&](raw_ostream &os) {
      if (output.isJson())
        os << llvm::json::Value(llvm::json::Object{{"pipeline", *text}})
           << '\n';
      else
        os << *text << '\n';
    });
  }

private:
  RecipeFlags flags{/*needsInput=*/false};
  OutputFlags output;
  bool asPipeline = false;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeExplainCommand() {
  return std::make_unique<ExplainCommand>();
}
