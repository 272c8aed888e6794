#include "cli/Command.h"

#include "core/report/Explain.h"

using namespace pipeline_run;

namespace {
class ExplainCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app, /*needsInput=*/false);
    output.declare(app);
    app.add_flag("--pipeline", asPipeline, "Print MLIR pipeline text alone");
  }

  ExitStatus run(Tool &tool) override {
    std::optional<Plan> plan = flags.loadPlan(tool);
    if (!plan)
      return flags.failure;
    std::unique_ptr<Program> input =
        flags.input.empty() ? nullptr : flags.loadInput(tool);
    if (!input && !flags.input.empty())
      return flags.failure;
    Forecast forecast(plan->steps, input.get(), tool.registry);
    if (!asPipeline)
      return output.write(tool, [&](raw_ostream &os) {
        (output.isJson() ? printPlanAsJson : printPlan)(*plan, forecast, os);
      });

    std::optional<std::string> text =
        planAsPipelineText(*plan, forecast, tool.registry, tool.diagnostics);
    if (!text)
      return ExitStatus::Misuse;
    return output.write(tool, [&](raw_ostream &os) {
      if (output.isJson())
        os << llvm::json::Value(llvm::json::Object{{"pipeline", *text}})
           << '\n';
      else
        os << *text << '\n';
    });
  }

private:
  RecipeFlags flags;
  OutputFlags output;
  bool asPipeline = false;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeExplainCommand() {
  return std::make_unique<ExplainCommand>();
}
