// The program's `main`. A plugin needs MLIR's shared library, which a program
// linked statically can't share, so such a program hands `--load-plugin` runs
// to `pipeline-run-shared`, the same code linked dynamically.

#include "pipeline-run/Main.h"

#include "mlir/IR/DialectRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <unistd.h>

#ifdef PIPELINE_RUN_SHARED_PROGRAM
/// Returns only if that program can't be started.
static int runSharedProgram(char **argv) {
  llvm::SmallString<256> path(
      llvm::sys::fs::getMainExecutable(argv[0], nullptr));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, PIPELINE_RUN_SHARED_PROGRAM);
  execv(path.c_str(), argv);
  llvm::errs() << "pipeline-run: error: --load-plugin needs '" << path
               << "': " << std::strerror(errno) << "\n";
  return 1;
}
#endif

int main(int argc, char **argv) {
#ifdef PIPELINE_RUN_SHARED_PROGRAM
  for (llvm::StringRef argument : llvm::ArrayRef(argv, argc))
    if (argument.split('=').first == "--load-plugin")
      return runSharedProgram(argv);
#endif
  mlir::DialectRegistry dialects;
  int status = pipeline_run::runMain(argc, argv, dialects);
  // Tearing down LLVM's and MLIR's globals is a large share of a short run.
  llvm::outs().flush();
  std::fflush(nullptr);
  std::_Exit(status);
}
