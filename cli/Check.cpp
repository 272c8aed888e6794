#include "cli/Command.h"

#include "core/ir/Chunks.h"
#include "core/report/Json.h"
#include "core/testing/TestCase.h"

using namespace pipeline_run;

static llvm::json::Object describeRemedy(const Remedy &remedy) {
  static constexpr StringRef kinds[] = {"insert", "move", "remove",
                                        "set-option"};
  llvm::json::Array edits;
  for (const Edit &edit : remedy.edits) {
    llvm::json::Object entry{{"kind", kinds[llvm::to_underlying(edit.kind)]}};
    if (edit.step)
      entry["step"] = edit.step->number;
    if (edit.kind == Edit::Kind::Insert || edit.kind == Edit::Kind::Move)
      entry["before"] =
          edit.before ? llvm::json::Value(edit.before->number) : nullptr;
    if (!edit.pass.empty())
      entry["pass"] = edit.pass;
    if (!edit.option.empty())
      entry["options"] = llvm::json::Object{{edit.option, edit.value}};
    edits.push_back(std::move(entry));
  }
  return llvm::json::Object{{"diagnostic", remedy.diagnostic},
                            {"text", remedy.text},
                            {"certain", remedy.isCertain},
                            {"edits", std::move(edits)}};
}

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
          writeReach(json);
          json.attribute("remedies", std::move(remedies));
          writeDiagnostics(context.diagnostics.all(), json);
        });
        os << '\n';
      }));
    return status;
  }

private:
  void writeReach(llvm::json::OStream &json) const {
    if (!wasChecked)
      return json.attribute("reach", nullptr);
    json.attributeObject("reach", [&] {
      json.attribute("complete", !blindSpot);
      if (!blindSpot)
        return;
      json.attribute("step", blindSpot->number);
      json.attribute("name", blindSpot->name);
      json.attribute("reason", blindSpot->reason);
    });
  }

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

  ExitStatus checkOnInput(const Plan &plan, Invocation &invocation) {
    auto checkOn = [&](Program *input) {
      CheckReport report;
      LogicalResult result = invocation.check(
          plan, input, {.beforeRun = false, .report = &report});
      wasChecked = true;
      if (!blindSpot)
        blindSpot = report.blindSpot;
      for (const Remedy &remedy : report.remedies)
        remedies.push_back(describeRemedy(remedy));
      return succeeded(result) ? ExitStatus::Done : ExitStatus::Misuse;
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

  bool wasChecked = false;
  /// The first that any chunk of the input has.
  std::optional<BlindSpot> blindSpot;
  llvm::json::Array remedies;

  std::string splitMarker;
  RecipeFlags flags{/*needsInput=*/false};
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeCheckCommand() {
  return std::make_unique<CheckCommand>();
}
