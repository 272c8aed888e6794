#ifndef PIPELINE_RUN_CORE_REPORT_DEPFILE_H
#define PIPELINE_RUN_CORE_REPORT_DEPFILE_H

#include "core/support/Diagnostics.h"

#include <optional>

namespace pipeline_run {

/// A rule for Make and Ninja that says `target` depends on `files`, and an
/// empty rule for each file, so that a build goes on when one is deleted.
/// Nothing, after an error, if Make has no way to spell one of the names.
std::optional<std::string> formatDepfile(StringRef target,
                                         ArrayRef<std::string> files,

                                         Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_DEPFILE_H
