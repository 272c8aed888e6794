#include "cli/Command.h"

#include "core/check/Checker.h"
#include "core/report/Json.h"
#include "core/support/Text.h"

using namespace pipeline_run;

namespace {
class CheckCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app, /*needsInput=*/false);
    output.declare(app);
  }

  ExitStatus run(Tool &tool) override {
    ExitStatus status = check(tool);
    if (output.isJson())
      return std::max(status, output.write(tool, [&](raw_ostream &os) {
        llvm::json::OStream json(os, 2);
        json.object([&] {
          json.attribute("status",
                         status == ExitStatus::Done ? "ok" : "failed");
          writeDiagnostics(tool.diagnostics.all(), json);
        });
        os << '\n';
      }));
    return status;
  }

private:
  ExitStatus check(Tool &tool) {
    std::optional<Plan> plan = flags.loadPlan(tool);
    if (!plan)
      return flags.failure;
    std::unique_ptr<Program> input =
        flags.input.empty() ? nullptr : flags.loadInput(tool);
    if (!input && !flags.input.empty())
      return flags.failure;
    LogicalResult checked = checkPlan(*plan, input.get(), tool.registry,
                                      tool.diagnostics, {.beforeRun = false});
    return succeeded(checked) ? ExitStatus::Done : ExitStatus::Misuse;
  }

  RecipeFlags flags;
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeCheckCommand() {
  return std::make_unique<CheckCommand>();
}
