#ifndef PIPELINE_RUN_CORE_TESTING_DISCOVERY_H
#define PIPELINE_RUN_CORE_TESTING_DISCOVERY_H

#include "core/recipe/Loader.h"
#include "core/support/ExitStatus.h"
#include "core/testing/TestCase.h"

namespace pipeline_run {

/// Adds the tests of the recipe files and folders at `paths`, in a fixed order
/// and each once. In a folder, files that hold no tests are skipped.
ExitStatus findTests(ArrayRef<std::string> paths, Loader &loader,
                     Diagnostics &diagnostics, std::vector<TestCase> &tests);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_DISCOVERY_H
