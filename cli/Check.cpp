#include "cli/Command.h"

#include "core/check/Checker.h"
#include "core/report/Json.h"

using namespace pipeline_run;

namespace {
class CheckCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app);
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
    std::optional<RecipeFlags::Loaded> loaded = flags.loadPlanAndInput(tool);
    if (!loaded)
      return flags.failure;
    const auto &[plan, input] = *loaded;
    LogicalResult checked = checkPlan(plan, input.get(), tool.registry,
                                      tool.diagnostics, {.beforeRun = false});
    return succeeded(checked) ? ExitStatus::Done : ExitStatus::Misuse;
  }

  RecipeFlags flags{/*needsInput=*/false};
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeCheckCommand() {
  return std::make_unique<CheckCommand>();
}
