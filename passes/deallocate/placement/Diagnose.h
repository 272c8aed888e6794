#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_DIAGNOSE_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_DIAGNOSE_H

#include "passes/deallocate/placement/ModulePlacement.h"

namespace pipeline_run::deallocate {

/// Lists the ops whose effects had to be assumed, in one diagnostic with the
/// YAML that would declare them. Fails if there are any and `asError`.
mlir::LogicalResult diagnoseUnknownOps(const ModulePlacement &module,
                                       bool asError);

/// Warns about each allocation that may leak. Fails where a manual free is sure
/// to get a managed buffer.
mlir::LogicalResult diagnoseFrees(const ModulePlacement &module);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_DIAGNOSE_H
