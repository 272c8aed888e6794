// The program's `main`. A plugin needs MLIR's shared library, which a program
// linked statically can't share, so such a program hands `--load-plugin` runs
// to its twin.

#include "pipeline-run/Main.h"

#include "mlir/IR/DialectRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <unistd.h>

#ifdef PIPELINE_RUN_TWIN
/// Returns only if the twin can't be started.
static int runTwin(char **argv) {
  llvm::SmallString<256> twin(
      llvm::sys::fs::getMainExecutable(argv[0], nullptr));
  llvm::sys::path::remove_filename(twin);
  llvm::sys::path::append(twin, PIPELINE_RUN_TWIN);
  execv(twin.c_str(), argv);
  llvm::errs() << "pipeline-run: error: --load-plugin needs '" << twin
               << "': " << std::strerror(errno) << "\n";
  return 1;
}
#endif

int main(int argc, char **argv) {
#ifdef PIPELINE_RUN_TWIN
  for (llvm::StringRef argument : llvm::ArrayRef(argv, argc))
    if (argument.split('=').first == "--load-plugin")
      return runTwin(argv);
#endif
  mlir::DialectRegistry dialects;
  int status = pipeline_run::runMain(argc, argv, dialects);
  // Tearing down LLVM's and MLIR's globals is a large share of a short run.
  llvm::outs().flush();
  std::fflush(nullptr);
  std::_Exit(status);
}
