#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_REWRITES_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_REWRITES_H

#include "passes/deallocate/placement/ModulePlacement.h"

namespace pipeline_run::deallocate {

// Each of these outdates `module`.

/// Inserts the frees, the assertions, and the copies of results.
void insertFrees(ModulePlacement &module);

/// Inserts only the assertions that no manual free gets a managed buffer.
void insertAssertions(ModulePlacement &module);

/// Replaces the static buffers of each function, whose frees are all in place,
/// with views of one allocation, which is not yet freed. Returns whether it has
/// made any.
bool packIntoArenas(ModulePlacement &module);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_REWRITES_H
