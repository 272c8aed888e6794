#ifndef PIPELINE_RUN_CORE_RECIPE_YAML_H
#define PIPELINE_RUN_CORE_RECIPE_YAML_H

#include "core/recipe/Node.h"

namespace pipeline_run {

/// Parses the YAML document in `source`. An empty one gives a null node.
/// Returns nothing after a syntax error; a repeated key is reported and
/// dropped.
std::optional<Node> parseYaml(const SourcePtr &source,
                              Diagnostics &diagnostics);

/// The same for the part of `source` from `begin` to `end`.
std::optional<Node> parseYaml(const SourcePtr &source, size_t begin, size_t end,
                              Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_YAML_H
