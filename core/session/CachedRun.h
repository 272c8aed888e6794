#ifndef PIPELINE_RUN_CORE_SESSION_CACHEDRUN_H
#define PIPELINE_RUN_CORE_SESSION_CACHEDRUN_H

#include "core/session/Invocation.h"

namespace pipeline_run {

class CacheKey;

/// As `runPlan`, but it starts after the most steps whose result the cache of
/// `invocation` has, and stores results for later runs.
ExitStatus runWithCache(const Plan &plan, Program &program, RunOptions options,
                        Invocation &invocation);

/// Adds the options of `invocation` that bear on what any step does.
void addOptionsToKey(const Invocation &invocation, CacheKey &key);

/// Adds all that decides what `step` does, but for its input. `previous` is the
/// step before it, if any. Returns whether it reads files through its options.
bool addStepToKey(const Step &step, const Step *previous, Registry &registry,
                  CacheKey &key);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SESSION_CACHEDRUN_H
