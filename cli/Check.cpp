#include "cli/Command.h"

#include "core/authoring/fix/Fixes.h"
#include "core/ir/Chunks.h"
#include "core/report/Json.h"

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
    app.add_flag("--fix", fixes,
                 "Apply each remedy that is certain to the recipe's file");
    app.add_flag("--diff", printsDiff,
                 "Print what --fix would change, and change nothing");
    output.declare(app);
  }

  ExitStatus run(CommandContext &context) override {
    ExitStatus status = fixes || printsDiff ? fix(context) : ExitStatus::Done;
    if (status == ExitStatus::Done)
      status = check(context);
    if (output.isJson())
      return std::max(status, output.write(context, [&](raw_ostream &os) {
        llvm::json::OStream json(os, 2);
        json.object([&] {
          json.attribute("status",
                         status == ExitStatus::Done ? "ok" : "failed");
          writeReach(json);
          json.attribute("remedies", std::move(remedies));
          if (diff)
            json.attribute("diff", *diff);
          writeDiagnostics(context.diagnostics.all(), json);
        });
        os << '\n';
      }));
    if (diff && printsDiff)
      return std::max(
          status, output.write(context, [&](raw_ostream &os) { os << *diff; }));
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

  /// Mends the file, or works out the diff. The check that follows reports what
  /// the file then holds.
  ExitStatus fix(CommandContext &context) {
    Diagnostics &diagnostics = context.diagnostics;
    const std::string &path = flags.recipe;
    if (!namesRecipeFile(path) || inheritedDescriptor(path) >= 0) {
      diagnostics.error("only a recipe in a file can be fixed")
          .note("`pipeline-run import` makes one from pipeline text");
      return ExitStatus::Misuse;
    }
    std::unique_ptr<llvm::MemoryBuffer> bytes = readFile(path, diagnostics);
    std::optional<std::string> text =
        bytes ? decodeText(*bytes, diagnostics) : std::nullopt;
    if (!text)
      return statusForUnusable(path);
    EditedText file(bytes->getBuffer());
    if (file.text() != *text) {
      diagnostics.error("only a recipe in UTF-8 can be fixed")
          .note("save '" + path + "' as UTF-8");
      return ExitStatus::Misuse;
    }
    if (failed(flags.resolve(context)) ||
        failed(checkOutputs(output.path, path, diagnostics)))
      return ExitStatus::Misuse;
    if (!flags.input.empty() &&
        forEachChunk(context.invocation, [&](Program &chunk) {
          chunks.push_back(&chunk);
          return ExitStatus::Done;
        }) != ExitStatus::Done)
      return ExitStatus::Failed;

    std::vector<Diagnostic> remarks = applyCertainFixes(
        path, file,
        {context.session, flags.options, flags.includeFolders, chunks});
    llvm::raw_string_ostream os(diff.emplace());
    file.printDiff(path, os);
    if (printsDiff || remarks.empty())
      return ExitStatus::Done;
    if (failed(writeFile(path, diagnostics, file.bytes())))
      return ExitStatus::Failed;
    for (Diagnostic &remark : remarks) {
      remark.message.insert(0, "fixed: ");
      diagnostics.report(std::move(remark));
    }
    return ExitStatus::Done;
  }

  ExitStatus check(CommandContext &context) {
    std::optional<Plan> plan = flags.loadPlan(context);
    bool testsAreValid =
        !flags.written ||
        succeeded(checkTests(*flags.written, context.diagnostics));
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
    // Standard input can't be read twice.
    ExitStatus worst = ExitStatus::Done;
    for (Program *chunk : chunks)
      worst = std::max(worst, checkOn(chunk));
    return !chunks.empty() ? worst
                           : forEachChunk(invocation, [&](Program &chunk) {
                               ExitStatus status = checkOn(&chunk);
                               invocation.release(chunk);
                               return status;
                             });
  }

  ExitStatus forEachChunk(Invocation &invocation,
                          function_ref<ExitStatus(Program &)> visit) const {
    std::unique_ptr<llvm::MemoryBuffer> input =
        invocation.files.read(flags.input);
    if (!input)
      return ExitStatus::Failed;
    auto texts =
        splitInput(std::move(input), splitMarker, invocation.diagnostics);
    ExitStatus worst = texts.empty() ? ExitStatus::Failed : ExitStatus::Done;
    for (std::unique_ptr<llvm::MemoryBuffer> &text : texts) {
      Program *program = invocation.parse(std::move(text));
      worst = std::max(worst, program ? visit(*program) : ExitStatus::Failed);
    }
    return worst;
  }

  bool wasChecked = false;
  /// The first that any chunk of the input has.
  std::optional<BlindSpot> blindSpot;
  llvm::json::Array remedies;

  /// What `fix` has parsed, and the changes that it has found.
  std::vector<Program *> chunks;
  std::optional<std::string> diff;

  bool fixes = false, printsDiff = false;
  std::string splitMarker;
  RecipeFlags flags{/*needsInput=*/false};
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeCheckCommand() {
  return std::make_unique<CheckCommand>();
}
