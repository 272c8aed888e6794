#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_REWRITES_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_REWRITES_H

#include "passes/deallocate/placement/ModulePlacement.h"

namespace pipeline_run::deallocate {

/// Carries out the plans of `program`, which are of no use afterwards.
void insertFrees(Program &program);

/// Carries out only the assertions that no manual free gets a managed buffer.
void insertAssertions(Program &program);

/// Replaces the static buffers of each function, whose frees are all in place,
/// with views of one allocation, which is not yet freed. Returns whether it has
/// made any.
bool packIntoArenas(Program &program);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_REWRITES_H
