#ifndef PIPELINE_RUN_CORE_AUTHORING_STARTER_H
#define PIPELINE_RUN_CORE_AUTHORING_STARTER_H

#include "core/support/LLVM.h"

namespace pipeline_run {

/// Prints the recipe that `new` saves at `path`: commented YAML, or JSON if the
/// name says so.
void printStarter(StringRef path, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_STARTER_H
