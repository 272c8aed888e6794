#ifndef PIPELINE_RUN_CORE_RECIPE_YAMLMISTAKES_H
#define PIPELINE_RUN_CORE_RECIPE_YAMLMISTAKES_H

#include "core/support/Diagnostics.h"

#include <optional>

// Mistakes in YAML text that yaml-cpp lets pass, or blames on something else.

namespace pipeline_run {

/// The offset of the first tab that stands as indentation. yaml-cpp lets some
/// pass, and then misreads the structure.
std::optional<size_t> findTabIndent(StringRef text);

/// The offset of the quote that opens the scalar at `start`, if its author
/// forgot to close it. yaml-cpp reads such a scalar on to the end of the file
/// or to some later quote, and so drops the keys in between.
std::optional<size_t> findUnclosedQuote(StringRef text, size_t start);

/// Reports a syntax error that yaml-cpp has found, naming its likely cause.
void reportSyntaxError(const Place &place, StringRef message,
                       Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_YAMLMISTAKES_H
