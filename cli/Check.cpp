#include "cli/Command.h"

#include "core/ir/Chunks.h"
#include "core/report/Json.h"
#include "core/testing/TestCase.h"

using namespace pipeline_run;

namespace {
class CheckCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app);
    declareSplitFlag(app, splitMarker);
    output.declare(app);
  }

  ExitStatus run(CommandContext &context) override {
    ExitStatus status = check(context);
    if (output.isJson())
      return std::max(status, output.write(context, [&](raw_ostream &os) {
        llvm::json::OStream json(os, 2);
        json.object([&] {
          json.attribute("status",
                         status == ExitStatus::Done ? "ok" : "failed");
          writeDiagnostics(context.diagnostics.all(), json);
        });
        os << '\n';
      }));
    return status;
  }

private:
  ExitStatus check(CommandContext &context) {
    std::optional<Plan> plan = flags.loadPlan(context);
    bool testsAreValid = !flags.written ||
                         succeeded(readTests(flags.written->tests, flags.recipe,
                                             context.diagnostics));
    if (!plan)
      return flags.failure;
    return std::max(checkOnInput(*plan, context.invocation),
                    testsAreValid ? ExitStatus::Done : ExitStatus::Misuse);
  }

  ExitStatus checkOnInput(const Plan &plan, Invocation &invocation) const {
    auto checkOn = [&](Program *input) {
      return succeeded(invocation.check(plan, input, {.beforeRun = false}))
                 ? ExitStatus::Done
                 : ExitStatus::Misuse;
    };
    if (flags.input.empty())
      return checkOn(nullptr);
    std::unique_ptr<llvm::MemoryBuffer> input =
        invocation.files.read(flags.input);
    if (!input)
      return ExitStatus::Failed;
    auto chunks =
        splitInput(std::move(input), splitMarker, invocation.diagnostics);
    ExitStatus worst = chunks.empty() ? ExitStatus::Failed : ExitStatus::Done;
    for (std::unique_ptr<llvm::MemoryBuffer> &chunk : chunks) {
      Program *program = invocation.parse(std::move(chunk));
      worst = std::max(worst, program ? checkOn(program) : ExitStatus::Failed);
      if (program)
        invocation.release(*program);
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
