#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_DIAGNOSE_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_DIAGNOSE_H

#include "passes/deallocate/placement/ModulePlacement.h"

namespace pipeline_run::deallocate {

/// Warns about each allocation that may leak. Fails where a manual free is sure
/// to get a managed buffer.
mlir::LogicalResult diagnose(const Program &program);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_DIAGNOSE_H
