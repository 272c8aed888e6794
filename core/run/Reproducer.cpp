#include "core/run/Reproducer.h"

#include "core/plan/Printing.h"
#include "core/support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

FailureOr<Reproducer> pipeline_run::writeReproducer(const Step &step,
                                                    Program &program,
                                                    StringRef parentFolder,
                                                    Diagnostics &diagnostics) {
  llvm::SmallString<128> parent(parentFolder), folder;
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
  return Reproducer{recipe, input};
}
