#include "core/session/Compile.h"

#include "core/check/Checker.h"
#include "core/codegen/Emit.h"
#include "core/report/Dumper.h"
#include "core/report/Progress.h"
#include "core/ir/Chunks.h"
#include "core/support/Files.h"

#include "llvm/Support/BuryPointer.h"

using namespace pipeline_run;
using llvm::MemoryBuffer;

namespace {
class Compiler {
public:
  Compiler(const Plan &plan, const CompileOptions &options, Report &report,
           Registry &registry, Diagnostics &diagnostics)
      : plan(plan), options(options), report(report), registry(registry),
        diagnostics(diagnostics),
        dumper(options.dumpFolder, plan.steps.size(), diagnostics) {}

  ExitStatus run() {
    if (options.recordsSteps)
      recorder.emplace(options.run.steps.value_or(plan.steps), report,
                       options.recordsHistory);
    ExitStatus status = compileAll();
    if (recorder)
      recorder->finish();
    return status;
  }

private:
  ExitStatus compileAll() {
    if (!options.dumpFolder.empty() &&
        failed(createFolder(options.dumpFolder, diagnostics)))
      return ExitStatus::Failed;
    std::unique_ptr<MemoryBuffer> input = readFile(options.input, diagnostics);
    if (!input)
      return ExitStatus::Failed;
    return options.splitMarker.empty()
               ? compileChunk(std::move(input), /*chunks=*/nullptr)
               : compileChunks(std::move(input));
  }

  ExitStatus compileChunks(std::unique_ptr<MemoryBuffer> input) {
    ExitStatus worst = ExitStatus::Done;
    llvm::SmallString<0> text;
    llvm::raw_svector_ostream os(text);
    llvm::ListSeparator separator(chunkSeparator);
    for (auto &chunk : splitInput(std::move(input), options.splitMarker)) {
      os << separator;
      if (worst != ExitStatus::Crashed)
        worst = std::max(worst, compileChunk(std::move(chunk), &os));
    }
    if ((worst == ExitStatus::Done || options.output == "-") &&
        failed(writeFile(options.output, diagnostics, text)))
      return ExitStatus::Failed;
    return worst;
  }

  /// Appends the result to `chunks`, or without that writes the output.
  ExitStatus compileChunk(std::unique_ptr<MemoryBuffer> input,
                          llvm::raw_pwrite_stream *chunks) {
    unsigned errorsBefore = diagnostics.errorCount();
    auto program = std::make_unique<Program>(registry.dialects(),
                                             options.program, diagnostics);
    ExitStatus status = transform(*program, std::move(input));
    if (status == ExitStatus::Done) {
      Stopwatch printing;
      // A warning of the code generator may have become an error.
      auto write = [&](llvm::raw_pwrite_stream &os) {
        return success(succeeded(print(*program, os)) &&
                       diagnostics.errorCount() == errorsBefore);
      };
      if (failed(chunks ? write(*chunks)
                        : writeFile(options.output, diagnostics, write)))
        return ExitStatus::Failed;
      report.print += printing.elapsed();
    }
    if (options.program.verifyDiagnostics && status <= ExitStatus::Failed)
      status =
          succeeded(program->verifyDiagnostics()) &&
                  (status == ExitStatus::Done || program->sawExpectedError())
              ? ExitStatus::Done
              : ExitStatus::Failed;
    // Freeing a large module takes as long as a pass.
    if (!chunks)
      llvm::BuryPointer(std::move(program));
    return status;
  }

  ExitStatus transform(Program &program, std::unique_ptr<MemoryBuffer> input) {
    RunOptions run = options.run;
    run.reproducerFolder = options.dumpFolder;
    if (recorder)
      run.observers.push_back(&*recorder);
    if (!options.dumpFolder.empty())
      run.observers.push_back(&dumper);
    std::optional<Progress> progress;
    if (options.showsProgress && Progress::isPossible()) {
      run.observers.push_back(
          &progress.emplace(plan.steps.size(), diagnostics));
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
    if (!options.program.verifyDiagnostics &&
        failed(checkPlan(plan, &program, registry, diagnostics, {run.steps})))
      return ExitStatus::Misuse;

    Stopwatch running;
    ExitStatus status = runPlan(plan, program, run, registry, diagnostics);
    report.pipeline += running.elapsed();
    return status;
  }

  LogicalResult print(Program &program, llvm::raw_pwrite_stream &os) const {
    switch (options.form) {
    case OutputForm::MLIR:
      program.print(os);
      return success();
    case OutputForm::Bytecode:
      return program.writeBytecode(os);
    case OutputForm::LLVMIR:
      return emitLLVMIR(program.module(), options.target, os);
    case OutputForm::Object:
      return emitObject(program.module(), options.target, os);
    }
    llvm_unreachable("unknown output form");
  }

  const Plan &plan;
  const CompileOptions &options;
  Report &report;
  Registry &registry;
  Diagnostics &diagnostics;
  Dumper dumper;
  std::optional<Recorder> recorder;
};
} // namespace

ExitStatus pipeline_run::compileInput(const Plan &plan,
                                      const CompileOptions &options,
                                      Report &report, Registry &registry,
                                      Diagnostics &diagnostics) {
  return Compiler(plan, options, report, registry, diagnostics).run();
}
