#ifndef PIPELINE_RUN_CORE_RECIPE_BUILTIN_H
#define PIPELINE_RUN_CORE_RECIPE_BUILTIN_H

#include "core/support/Source.h"

namespace pipeline_run {

/// The file that was compiled in from `recipes/PATH`, or null.
SourcePtr builtInFile(StringRef path);

/// The paths of the compiled-in YAML files directly in `folder`, which is empty
/// or ends in a slash.
std::vector<std::string> builtInFilesIn(StringRef folder);

/// The names of the built-in recipes.
std::vector<std::string> builtInRecipeNames();

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_BUILTIN_H
