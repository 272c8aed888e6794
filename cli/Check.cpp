#include "cli/Command.h"

#include "core/check/Checker.h"
#include "core/testing/TestCase.h"
#include "core/report/Json.h"
#include "core/ir/Chunks.h"
#include "core/support/Files.h"

using namespace pipeline_run;

namespace {
class CheckCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app);
    declareSplitFlag(app, splitMarker);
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
    bool testsAreValid =
        !flags.written || succeeded(readTests(flags.written->tests,
                                              flags.recipe, tool.diagnostics));
    if (!plan)
      return flags.failure;
    return std::max(checkOnInput(*plan, tool),
                    testsAreValid ? ExitStatus::Done : ExitStatus::Misuse);
  }

  ExitStatus checkOnInput(const Plan &plan, Tool &tool) const {
    auto checkOn = [&](Program *input) {
      return succeeded(checkPlan(plan, input, tool.registry, tool.diagnostics,
                                 {.beforeRun = false}))
                 ? ExitStatus::Done
                 : ExitStatus::Misuse;
    };
    if (flags.input.empty())
      return checkOn(nullptr);
    std::unique_ptr<llvm::MemoryBuffer> input =
        readFile(flags.input, tool.diagnostics);
    if (!input)
      return ExitStatus::Failed;
    ExitStatus worst = ExitStatus::Done;
    for (auto &chunk : splitInput(std::move(input), splitMarker)) {
      Program program(tool.registry.dialects(), tool.program, tool.diagnostics);
      worst = std::max(worst, succeeded(program.parse(std::move(chunk)))
                                  ? checkOn(&program)
                                  : ExitStatus::Failed);
    }
    return worst;
  }

  std::string splitMarker;
  RecipeFlags flags{/*needsInput=*/false};
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeCheckCommand() {
  return std::make_unique<CheckCommand>();
}
