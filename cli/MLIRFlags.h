#ifndef PIPELINE_RUN_CLI_MLIRFLAGS_H
#define PIPELINE_RUN_CLI_MLIRFLAGS_H

#include "cli/Command.h"

namespace pipeline_run {

/// Takes the `--mlir-*` flags that are shared with `mlir-opt` out of
/// `arguments`, and hands them to MLIR.
LogicalResult applyMLIRFlags(std::vector<std::string> &arguments,
                             CommonFlags &flags, Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CLI_MLIRFLAGS_H
