#ifndef PIPELINE_RUN_CORE_REPORT_DEPFILE_H
#define PIPELINE_RUN_CORE_REPORT_DEPFILE_H

#include "core/support/LLVM.h"

#include <string>

namespace pipeline_run {

/// A Make rule that says `target` depends on `files`, or nothing if a name
/// holds a line break, which Make can't escape.
std::optional<std::string> makeDepfile(StringRef target,
                                       ArrayRef<std::string> files);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_DEPFILE_H
