#ifndef PIPELINE_RUN_CORE_TESTING_GLOB_H
#define PIPELINE_RUN_CORE_TESTING_GLOB_H

#include "core/support/LLVM.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace pipeline_run {

bool isGlob(StringRef pattern);

/// The files that `pattern` matches, sorted and relative to `folder`.
///
/// `*`, `?`, `[a-z]` and `{a,b}` match within one name, and `**` any number of
/// folders. As in a shell, wildcards skip names that begin with a dot.
llvm::Expected<std::vector<std::string>> expandGlob(StringRef folder,
                                                    StringRef pattern);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_GLOB_H
