#include "core/session/Compile.h"

#include "core/codegen/CHeader.h"
#include "core/codegen/Emit.h"
#include "core/codegen/SharedLibrary.h"
#include "core/ir/Chunks.h"
#include "core/report/Dumper.h"
#include "core/report/Progress.h"
#include "core/session/CachedOutput.h"
#include "core/support/Files.h"

using namespace pipeline_run;
using llvm::MemoryBuffer;

namespace {
/// Learns the types of the public functions, for callers in other languages.
struct ExportObserver : RunObserver {
  explicit ExportObserver(bool needsWrappers) : needsWrappers(needsWrappers) {}

  void beforeStep(const Step &, Program &program) override { track(program); }
  /// This also sees the passes that a `lower-to` picks.
  LogicalResult afterStep(const Execution &execution,
                          Program &program) override {
    if (execution.succeeded)
      track(program);
    return success();
  }

  void track(Program &program) {
    if (needsWrappers && requestWrappers(program.module()))
      program.noteChange();
    tracker.track(program.module());
  }

  bool needsWrappers;
  ExportTracker tracker;
};

class Compiler {
public:
  Compiler(const Plan &plan, const CompileOptions &options, Report &report,
           Invocation &invocation)
      : plan(plan), options(options), report(report), invocation(invocation),
        diagnostics(invocation.diagnostics),
        dumper(options.dumpFolder, plan.steps.size(), diagnostics) {}

  ExitStatus run() {
    if (options.recordsSteps || invocation.cache())
      recorder.emplace(options.steps.value_or(plan.steps), report,
                       options.recordsHistory);
    ExitStatus status = compileAll();
    if (recorder)
      recorder->finish();
    return status;
  }

private:
  bool verifiesDiagnostics() const {
    return invocation.options.program.verifyDiagnostics.has_value();
  }

  ExitStatus compileAll() {
    if (!options.dumpFolder.empty() &&
        failed(createFolder(options.dumpFolder, diagnostics)))
      return ExitStatus::Failed;
    std::unique_ptr<MemoryBuffer> input = invocation.files.read(options.input);
    if (!input)
      return ExitStatus::Failed;
    if (CachedOutput::isPossible(plan, options, invocation)) {
      cached.emplace(plan, options, *input, *recorder, invocation);
      Stopwatch recalling;
      if (std::optional<LogicalResult> written = cached->recall()) {
        report.pipeline += recalling.elapsed();
        return succeeded(*written) ? ExitStatus::Done : ExitStatus::Failed;
      }
    }
    return options.splitMarker.empty()
               ? compileChunk(invocation.createProgram(), std::move(input),
                              /*chunks=*/nullptr)
               : compileChunks(std::move(input));
  }

  ExitStatus compileChunks(std::unique_ptr<MemoryBuffer> input) {
    auto chunks =
        splitInput(std::move(input), options.splitMarker, diagnostics);
    ExitStatus worst = chunks.empty() ? ExitStatus::Failed : ExitStatus::Done;
    llvm::SmallString<0> text;
    llvm::raw_svector_ostream os(text);
    llvm::ListSeparator separator(chunkSeparator);
    for (std::unique_ptr<MemoryBuffer> &chunk : chunks) {
      os << separator;
      if (worst == ExitStatus::Crashed)
        continue;
      Program &program = invocation.createProgram();
      worst = std::max(worst, compileChunk(program, std::move(chunk), &os));
      invocation.release(program);
    }
    if ((worst == ExitStatus::Done || options.output == "-") &&
        failed(writeFile(options.output, diagnostics, text)))
      return ExitStatus::Failed;
    return worst;
  }

  /// Appends the result to `chunks`, or without that writes the output.
  ExitStatus compileChunk(Program &program, std::unique_ptr<MemoryBuffer> input,
                          llvm::raw_pwrite_stream *chunks) {
    unsigned errorsBefore = diagnostics.errorCount();
    ExitStatus status = transform(program, std::move(input));
    if (status == ExitStatus::Done) {
      Stopwatch printing;
      // A warning of the code generator may have become an error.
      auto write = [&](llvm::raw_pwrite_stream &os) {
        return success(succeeded(print(program, os)) &&
                       diagnostics.errorCount() == errorsBefore);
      };
      if (failed(chunks   ? write(*chunks)
                 : cached ? cached->writeAndStore(write)
                          : writeFile(options.output, diagnostics, write,
                                      options.form == OutputForm::MLIR)))
        return ExitStatus::Failed;
      if (!options.header.empty() &&
          failed(writeFile(options.header, diagnostics, headerText)))
        return ExitStatus::Failed;
      report.print += printing.elapsed();
    }
    if (verifiesDiagnostics() && status <= ExitStatus::Failed)
      status =
          succeeded(program.verifyDiagnostics()) &&
                  (status == ExitStatus::Done || program.sawExpectedError())
              ? ExitStatus::Done
              : ExitStatus::Failed;
    return status;
  }

  ExitStatus transform(Program &program, std::unique_ptr<MemoryBuffer> input) {
    RunOptions run{options.steps};
    using Syntax = ForeignIR::Syntax;
    run.output = options.form == OutputForm::MLIR       ? Syntax::Custom
                 : options.form == OutputForm::Bytecode ? Syntax::Bytecode
                                                        : Syntax::Generic;
    if (recorder)
      run.observers.push_back(&*recorder);
    if (!options.dumpFolder.empty())
      run.observers.push_back(&dumper);
    if (options.form == OutputForm::Shared || !options.header.empty())
      run.observers.push_back(&exports);
    std::optional<Progress> progress;
    if (options.showsProgress && Progress::isPossible()) {
      run.observers.push_back(
          &progress.emplace(plan.steps.size(), diagnostics));
      progress->show("parsing");
    }

    Stopwatch parsing;
    LogicalResult parsed = program.parse(std::move(input));
    if (succeeded(parsed) && recorder)
      parsed = program.look();
    report.parse += parsing.elapsed();
    if (failed(parsed))
      return ExitStatus::Failed;
    if (recorder)
      recorder->start(program);

    // An input that expects its own diagnostics is meant to reach the passes.
    if (!verifiesDiagnostics() &&
        failed(invocation.check(plan, &program, {run.steps})))
      return program.isParsed() && failed(program.look()) ? ExitStatus::Failed
                                                          : ExitStatus::Misuse;

    Stopwatch running;
    ExitStatus status = invocation.run(plan, program, run);
    report.pipeline += running.elapsed();
    return status;
  }

  LogicalResult print(Program &program, llvm::raw_pwrite_stream &os) {
    if (options.form > OutputForm::Bytecode && failed(program.takeOver()))
      return failure();
    if (!options.header.empty()) {
      llvm::raw_string_ostream header(headerText);
      printCHeader(exports.tracker.finish(program.module()), header);
    }
    switch (options.form) {
    case OutputForm::MLIR:
      program.print(os);
      return success();
    case OutputForm::Bytecode:
      return program.printBytecode(os);
    case OutputForm::LLVMIR:
      return emitLLVMIR(program.module(), options.target, os);
    case OutputForm::Object:
      return emitObject(program.module(), options.target, os);
    case OutputForm::Shared:
      return emitSharedLibrary(program.module(),
                               exports.tracker.finish(program.module()),
                               options.target, os);
    }
    llvm_unreachable("unknown output form");
  }

  const Plan &plan;
  const CompileOptions &options;
  Report &report;
  Invocation &invocation;
  Diagnostics &diagnostics;
  Dumper dumper;
  std::optional<Recorder> recorder;
  std::optional<CachedOutput> cached;
  ExportObserver exports{!options.header.empty()};
  std::string headerText;
};
} // namespace

ExitStatus pipeline_run::compileInput(const Plan &plan,
                                      const CompileOptions &options,
                                      Report &report, Invocation &invocation) {
  return Compiler(plan, options, report, invocation).run();
}
