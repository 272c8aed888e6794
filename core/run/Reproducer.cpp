#include "core/run/Reproducer.h"

#include "core/plan/Printing.h"
#include "core/run/Crash.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

/// Returns the command that runs the reproducer.
static FailureOr<std::string> writeReproducer(const Step &step,
                                              Program &program,
                                              const RunOptions &options,
                                              Diagnostics &diagnostics) {
  llvm::SmallString<128> parent(options.reproducerFolder), folder;
  if (parent.empty())
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, parent);
  llvm::sys::fs::createUniquePath(parent + "/pipeline-run-crash-%%%%%%", folder,
                                  /*MakeAbsolute=*/false);
  std::string recipe = (folder + "/recipe.yaml").str(),
              input = (folder + "/input.mlir").str();

  Step alone = step;
  if (step.schedule)
    alone.schedule = std::make_shared<Source>(
        "schedule.mlir", step.schedule->text().str(), Source::Origin::File);
  std::string yaml = "description: " +
                     quoteYaml("Reproduces a crash of " + step.label() +
                               " at " + step.place.fileAndLine()) +
                     "\n" + toYaml(alone);
  auto printIR = [&](raw_ostream &os) {
    program.printWhole(os);
    return success();
  };
  if (failed(createFolder(folder, diagnostics)) ||
      failed(writeFile(recipe, diagnostics, yaml)) ||
      failed(writeFile(input, diagnostics, printIR)) ||
      (step.schedule && failed(writeFile((folder + "/schedule.mlir").str(),
                                         diagnostics, step.schedule->text()))))
    return failure();
  return "pipeline-run " + shellQuote(recipe) + " " + shellQuote(input) +
         options.reproducerFlags;
}

void pipeline_run::reportCrash(const Step &step, int signal, Program &program,
                               const RunOptions &options,
                               Diagnostics &diagnostics) {
  FailureOr<std::string> command =
      writeReproducer(step, program, options, diagnostics);
  auto error = diagnostics.error(
      step.place, step.label() + " crashed: " + describeSignal(signal));
  step.noteIncludes(error);
  if (succeeded(command))
    error.note("the IR before the step and a one-step recipe are saved; to "
               "reproduce the crash, run: " +
               *command);
}
