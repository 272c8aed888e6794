#ifndef PIPELINE_RUN_CORE_RUN_REPRODUCER_H
#define PIPELINE_RUN_CORE_RUN_REPRODUCER_H

#include "core/run/Runner.h"

namespace pipeline_run {

/// Reports that `step` crashes on `program`, and leaves the IR and a recipe of
/// that one step in a new folder.
void reportCrash(const Step &step, int signal, Program &program,
                 const RunOptions &options, Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_REPRODUCER_H
