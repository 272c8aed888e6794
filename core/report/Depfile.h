#ifndef PIPELINE_RUN_CORE_REPORT_DEPFILE_H
#define PIPELINE_RUN_CORE_REPORT_DEPFILE_H

#include "core/support/Diagnostics.h"

namespace pipeline_run {

/// Writes a Make rule that says `target` depends on every file read so far.
LogicalResult writeDepfile(StringRef path, StringRef target,
                           Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_DEPFILE_H
