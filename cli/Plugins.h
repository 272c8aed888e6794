#ifndef PIPELINE_RUN_CLI_PLUGINS_H
#define PIPELINE_RUN_CLI_PLUGINS_H

#include "core/support/Diagnostics.h"

#include "mlir/IR/DialectRegistry.h"

namespace pipeline_run {

/// Loads each MLIR pass or dialect plugin.
LogicalResult loadPlugins(ArrayRef<std::string> paths,
                          mlir::DialectRegistry &dialects,
                          Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CLI_PLUGINS_H
