#ifndef PIPELINE_RUN_CORE_RUN_REPRODUCER_H
#define PIPELINE_RUN_CORE_RUN_REPRODUCER_H

#include "core/ir/Program.h"
#include "core/plan/Plan.h"

namespace pipeline_run {

/// The two files of a reproducer.
struct Reproducer {
  std::string recipePath, inputPath;
};

/// Saves the IR of `program` and a recipe of `step` alone, which crashes on it,
/// in a new folder under `parentFolder`, or else under the temporary folder.
FailureOr<Reproducer> writeReproducer(const Step &step, Program &program,
                                      StringRef parentFolder,
                                      Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_REPRODUCER_H
