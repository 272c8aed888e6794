#include "cli/Command.h"

#include "core/plan/OptionFiles.h"
#include "core/report/Depfile.h"
#include "core/report/ReportFiles.h"
#include "core/session/Compile.h"
#include "core/support/Files.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace pipeline_run;

namespace {
class RunCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app);
    app.add_option("-o", options.output,
                   "Write the output here, whole or not at all")
        ->type_name("FILE");
    app.add_option("--emit", emit, "The output's form (default: mlir)")
        ->check(
            CLI::IsMember({"mlir", "bytecode", "llvm-ir", "object", "shared"}))
        ->type_name("");
    app.add_option("--header", options.header,
                   "Also write C declarations of the public functions")
        ->type_name("FILE");
    app.add_flag("--timing", timing, "Print a table of the steps' times");
    app.add_option("--report", files.reports,
                   "Write a report: JSON, or a page if FILE ends in .html")
        ->type_name("FILE")
        ->allow_extra_args(false);
    app.add_option("--trace", files.trace,
                   "Write the timeline in Chrome's trace format")
        ->type_name("FILE");
    app.add_option("--from", from, "Start at this stage or step number")
        ->type_name("STEP");
    app.add_option("--to", to, "Stop after this stage or step number")
        ->type_name("STEP");
    app.add_option("--dump-dir", options.dumpFolder,
                   "Write the IR after each step that changed it")
        ->type_name("DIR");
    app.add_option("--depfile", depfile,
                   "Write a Make-style list of every file read")
        ->type_name("FILE");
    declareSplitFlag(app, options.splitMarker);
    app.add_flag("--verify-diagnostics{all}", verifyLevel,
                 "Match diagnostics with expected-* comments")
        ->check(CLI::IsMember({"all", "only-expected"}));
    app.footer(
        "The --mlir-print-* and --mlir-elide-* flags work as in mlir-opt.");
  }

  ExitStatus run(CommandContext &context) override {
    std::optional<Plan> plan = flags.loadPlan(context);
    if (plan)
      for (const std::string &file :
           filesNamedByOptions(plan->steps, context.registry))
        context.invocation.files.noteRead(file);
    if (failed(checkFlags(context.invocation)))
      return ExitStatus::Misuse;
    // An output without its depfile would pass for up to date.
    std::optional<std::string> rules;
    if (plan && !depfile.empty()) {
      rules = formatRules(context);
      if (!rules)
        return ExitStatus::Failed;
    }
    Report report;
    report.recipe = plan ? plan->name : flags.recipe;
    report.input = flags.input;
    report.status = plan ? compile(*plan, report, context) : flags.failure;
    report.wallMs = nowMs();
    report.diagnostics = context.diagnostics.all();

    if (timing && !report.steps.empty() && report.pipeline.wallMs > 0)
      printTimingTable(report, llvm::errs());
    bool written = succeeded(files.write(report, context.diagnostics));
    if (report.status != ExitStatus::Done)
      return report.status;
    if (rules)
      written &= succeeded(writeFile(depfile, context.diagnostics, *rules));
    return written ? ExitStatus::Done : ExitStatus::Failed;
  }

private:
  std::optional<std::string> formatRules(CommandContext &context) const {
    std::vector<std::string> read = context.invocation.files.filesRead();
    if (flags.input != "-" && llvm::sys::fs::is_regular_file(flags.input) &&
        !llvm::is_contained(read, flags.input))
      read.push_back(flags.input);
    return formatDepfile(options.output, read, context.diagnostics);
  }

  LogicalResult checkFlags(Invocation &invocation) const {
    Diagnostics &diagnostics = invocation.diagnostics;
    std::vector<std::string> outputs = files.reports;
    llvm::append_values(outputs, files.trace, depfile, options.header);
    // Only `-o` may name INPUT.
    if (failed(checkOutputs(outputs, flags.input, diagnostics)))
      return failure();
    outputs.push_back(options.output);
    if (failed(
            checkOutputs(outputs, invocation.files.filesRead(), diagnostics)))
      return failure();

    bool isCode = emit == "object" || emit == "shared";
    if (!options.splitMarker.empty() && isCode)
      return diagnostics.error(
          "--split-input-file cannot make one object file");
    if (!options.header.empty() && !isCode)
      return diagnostics
          .error("--header declares the functions of compiled code")
          .note("pass --emit object or --emit shared");
    if (options.header == "-" && options.output == "-")
      return diagnostics
          .error("the header and the code cannot both go to standard output")
          .note("pass -o FILE");
    if (options.output != "-")
      return success();
    if ((emit == "bytecode" || isCode) &&
        llvm::sys::Process::StandardOutIsDisplayed())
      return diagnostics
          .error("--emit " + emit + " would write binary data to the terminal")
          .note("pass -o FILE");
    if (depfile.empty())
      return success();
    diagnostics
        .warning({},
                 "the depfile's target is '-', which no build system can match")
        .note("pass -o FILE");
    return failure(diagnostics.strict);
  }

  ExitStatus compile(const Plan &plan, Report &report,
                     CommandContext &context) {
    context.crashes.folder = options.dumpFolder;
    options.steps = selectSteps(plan, from, to, context.diagnostics);
    if (!options.steps)
      return ExitStatus::Misuse;
    options.input = flags.input;
    options.target = flags.options.target;
    options.form = llvm::StringSwitch<OutputForm>(emit)
                       .Case("bytecode", OutputForm::Bytecode)
                       .Case("llvm-ir", OutputForm::LLVMIR)
                       .Case("object", OutputForm::Object)
                       .Case("shared", OutputForm::Shared)
                       .Default(OutputForm::MLIR);
    using Level = mlir::SourceMgrDiagnosticVerifierHandler::Level;
    if (!verifyLevel.empty())
      context.invocation.options.program.verifyDiagnostics =
          verifyLevel == "all" ? Level::All : Level::OnlyExpected;
    options.recordsSteps = timing || !files.empty();
    options.recordsHistory = files.hasPage();
    options.showsProgress = !context.diagnostics.quiet &&
                            !context.flags.verbose && !context.flags.printIR;
    ExitStatus status = compileInput(plan, options, report, context.invocation);
    if (status != ExitStatus::Done && from.empty() &&
        options.splitMarker.empty())
      flags.adviseReducing(context);
    return status;
  }

  RecipeFlags flags{/*needsInput=*/true};
  CompileOptions options;
  ReportFiles files;
  std::string emit = "mlir", from, to, depfile, verifyLevel;
  bool timing = false;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeRunCommand() {
  return std::make_unique<RunCommand>();
}
