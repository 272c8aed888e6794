#include "cli/Command.h"

#include "core/check/Checker.h"
#include "core/codegen/Emit.h"
#include "core/report/Depfile.h"
#include "core/report/Observers.h"
#include "core/report/Report.h"
#include "core/support/Files.h"

#include "mlir/Support/ToolUtilities.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace pipeline_run;

static bool namesPage(StringRef path) {
  return path.ends_with_insensitive(".html") ||
         path.ends_with_insensitive(".htm");
}

namespace {
class RunCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app, /*needsInput=*/true);
    app.add_option("-o", output, "Write the output here, whole or not at all")
        ->type_name("FILE");
    app.add_option("--emit", emit, "The output's form (default: mlir)")
        ->check(CLI::IsMember({"mlir", "bytecode", "llvm-ir", "object"}))
        ->type_name("");
    app.add_flag("--timing", timing, "Print a table of the steps' times");
    app.add_option("--report", reports,
                   "Write a report: JSON, or a page if FILE ends in .html")
        ->type_name("FILE")
        ->allow_extra_args(false);
    app.add_option("--trace", trace,
                   "Write the timeline in Chrome's trace format")
        ->type_name("FILE");
    app.add_option("--from", from, "Start at this stage or step number")
        ->type_name("STEP");
    app.add_option("--to", to, "Stop after this stage or step number")
        ->type_name("STEP");
    app.add_option("--dump-dir", dumpFolder,
                   "Write the IR after each step that changed it")
        ->type_name("DIR");
    app.add_option("--depfile", depfile,
                   "Write a Make-style list of every file read")
        ->type_name("FILE");
    app.add_flag("--split-input-file{// -----}", splitMarker,
                 "Run each chunk of the input on its own");
    app.add_flag("--verify-diagnostics{all}", verifyLevel,
                 "Match diagnostics with expected-* comments")
        ->check(CLI::IsMember({"all", "only-expected"}));
    app.footer(
        "The --mlir-print-* and --mlir-elide-* flags work as in mlir-opt.");
  }

  ExitStatus run(Tool &tool) override {
    std::optional<Plan> plan = flags.loadPlan(tool);
    if (failed(checkOutputs(tool.diagnostics)))
      return ExitStatus::Misuse;
    report.recipe = plan ? plan->name : flags.recipe;
    report.input = flags.input;
    report.status = plan ? compile(*plan, tool) : flags.failure;
    if (recorder)
      recorder->finish();
    report.wallMs = nowMs();
    report.diagnostics = tool.diagnostics.all();
    if (timing && !report.steps.empty() && report.pipeline.wallMs > 0)
      printTimingTable(report, llvm::errs());
    if (failed(writeReports(tool.diagnostics)) &&
        report.status == ExitStatus::Done)
      return ExitStatus::Failed;
    return report.status;
  }

private:
  /// Refuses to write over a file that the run reads. Only `-o` may name INPUT.
  LogicalResult checkOutputs(Diagnostics &diagnostics) const {
    std::vector<std::string> outputs = reports, inputs = filesRead();
    llvm::append_values(outputs, trace, depfile, output);
    for (const std::string &path : outputs) {
      auto isSame = [&](const std::string &other) {
        return llvm::sys::fs::is_regular_file(path) &&
               llvm::sys::fs::equivalent(path, other);
      };
      if (llvm::any_of(inputs, isSame) ||
          (&path != &outputs.back() && isSame(flags.input)))
        return diagnostics
            .error("writing '" + path +
                   "' would replace a file that this run reads")
            .note("choose another name");
      if (!path.empty() && path != "-" &&
          !StringRef(path).starts_with("/dev/") &&
          llvm::count(outputs, path) > 1)
        return diagnostics.error("'" + path + "' is named for two outputs")
            .note("give each its own file");
    }
    if ((emit == "bytecode" || emit == "object") && output == "-" &&
        llvm::sys::Process::StandardOutIsDisplayed())
      return diagnostics
          .error("--emit " + emit + " would write binary data to the terminal")
          .note("pass -o FILE");
    if (!splitMarker.empty() && emit == "object")
      return diagnostics.error(
          "--split-input-file cannot make one object file");
    return success();
  }

  ExitStatus compile(const Plan &plan, Tool &tool) {
    RunOptions options = tool.runOptions();
    options.steps = selectSteps(plan, from, to, tool.diagnostics);
    options.reproducerFolder = dumpFolder;
    if (!options.steps)
      return ExitStatus::Misuse;

    if (timing || !reports.empty() || !trace.empty())
      options.observers.push_back(&recorder.emplace(
          *options.steps, report, llvm::any_of(reports, namesPage)));
    Dumper dumper(dumpFolder, plan.steps.size(), tool.diagnostics);
    if (!dumpFolder.empty()) {
      if (failed(createFolder(dumpFolder, tool.diagnostics)))
        return ExitStatus::Failed;
      options.observers.push_back(&dumper);
    }
    std::unique_ptr<llvm::MemoryBuffer> input =
        readFile(flags.input, tool.diagnostics);
    if (!input)
      return ExitStatus::Failed;

    auto writeOutput =
        [&](function_ref<LogicalResult(llvm::raw_pwrite_stream &)> write) {
          return writeFile(output, tool.diagnostics, write);
        };
    if (splitMarker.empty())
      return compileChunk(plan, std::move(input), options, tool, writeOutput);

    ExitStatus worst = ExitStatus::Done;
    llvm::SmallString<0> text;
    llvm::raw_svector_ostream os(text);
    auto handleChunk = [&](std::unique_ptr<llvm::MemoryBuffer> chunk,
                           const llvm::MemoryBufferRef &whole, raw_ostream &) {
      // Blank lines stand for the earlier chunks, so that line numbers hold.
      std::string padded(
          StringRef(whole.getBufferStart(),
                    chunk->getBufferStart() - whole.getBufferStart())
              .count('\n'),
          '\n');
      padded += chunk->getBuffer();
      if (worst != ExitStatus::Crashed)
        worst = std::max(worst,
                         compileChunk(plan,
                                      llvm::MemoryBuffer::getMemBufferCopy(
                                          padded, whole.getBufferIdentifier()),
                                      options, tool,
                                      [&](auto write) { return write(os); }));
      return success();
    };
    (void)mlir::splitAndProcessBuffer(std::move(input), handleChunk, os,
                                      splitMarker, mlir::kDefaultSplitMarker);
    if ((worst == ExitStatus::Done || output == "-") &&
        failed(writeFile(output, tool.diagnostics, text)))
      return ExitStatus::Failed;
    return worst;
  }

  using Writer = function_ref<LogicalResult(
      function_ref<LogicalResult(llvm::raw_pwrite_stream &)>)>;

  ExitStatus compileChunk(const Plan &plan,
                          std::unique_ptr<llvm::MemoryBuffer> input,
                          const RunOptions &options, Tool &tool,
                          Writer writeOutput) {
    using Level = mlir::SourceMgrDiagnosticVerifierHandler::Level;
    ProgramOptions programOptions = tool.program;
    if (!verifyLevel.empty())
      programOptions.verifyDiagnostics =
          verifyLevel == "all" ? Level::All : Level::OnlyExpected;
    auto program = std::make_unique<Program>(tool.registry.dialects(),
                                             programOptions, tool.diagnostics);

    ExitStatus status =
        transform(plan, *program, std::move(input), options, tool);
    if (status == ExitStatus::Done) {
      Stopwatch stopwatch;
      if (failed(writeOutput([&](llvm::raw_pwrite_stream &os) {
            return print(*program, os);
          })))
        return ExitStatus::Failed;
      report.print += stopwatch.elapsed();
    }
    if (!verifyLevel.empty() && status <= ExitStatus::Failed)
      status =
          succeeded(program->verifyDiagnostics()) &&
                  (status == ExitStatus::Done || program->sawExpectedError())
              ? ExitStatus::Done
              : ExitStatus::Failed;
    // Freeing a large module takes as long as a pass.
    if (splitMarker.empty())
      llvm::BuryPointer(std::move(program));
    return status;
  }

  ExitStatus transform(const Plan &plan, Program &program,
                       std::unique_ptr<llvm::MemoryBuffer> input,
                       RunOptions options, Tool &tool) {
    std::optional<Progress> progress;
    if (Progress::isPossible() && !tool.diagnostics.quiet && !tool.verbose &&
        !tool.printIR) {
      options.observers.push_back(
          &progress.emplace(plan.steps.size(), tool.diagnostics));
      progress->show("parsing");
    }
    Stopwatch parsing;
    LogicalResult parsed = program.parse(std::move(input));
    report.parse += parsing.elapsed();
    if (failed(parsed))
      return ExitStatus::Failed;
    if (recorder)
      recorder->start(program);

    // An input that expects its own diagnostics is meant to reach the passes.
    if (verifyLevel.empty() &&
        failed(checkPlan(plan, &program, tool.registry, tool.diagnostics,
                         {options.steps})))
      return ExitStatus::Misuse;

    Stopwatch running;
    ExitStatus status =
        runPlan(plan, program, options, tool.registry, tool.diagnostics);
    report.pipeline += running.elapsed();
    return status;
  }

  LogicalResult print(Program &program, llvm::raw_pwrite_stream &os) const {
    if (emit == "bytecode")
      return program.writeBytecode(os);
    if (emit == "llvm-ir")
      return emitLLVMIR(program.module(), flags.options.target, os);
    if (emit == "object")
      return emitObject(program.module(), flags.options.target, os);
    program.print(os);
    return success();
  }

  LogicalResult writeReports(Diagnostics &diagnostics) const {
    bool written = true;
    auto write = [&](StringRef path,
                     function_ref<void(const Report &, raw_ostream &)> print) {
      written &= succeeded(writeFile(path, diagnostics, [&](raw_ostream &os) {
        print(report, os);
        return success();
      }));
    };
    for (const std::string &path : reports)
      write(path, namesPage(path) ? writeHtmlReport : writeJsonReport);
    if (!trace.empty())
      write(trace, writeTrace);
    if (depfile.empty() || report.status != ExitStatus::Done)
      return success(written);
    std::optional<std::string> rule = makeDepfile(output, filesRead());
    if (!rule)
      return diagnostics
          .error("a depfile cannot name a file with a line break in its path")
          .note("rename the file");
    return success(succeeded(writeFile(depfile, diagnostics, *rule)) &&
                   written);
  }

  RecipeFlags flags;
  std::string output = "-", emit = "mlir", trace, from, to, dumpFolder, depfile,
              splitMarker, verifyLevel;
  std::vector<std::string> reports;
  bool timing = false;
  Report report;
  std::optional<Recorder> recorder;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeRunCommand() {
  return std::make_unique<RunCommand>();
}
