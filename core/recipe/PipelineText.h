#ifndef PIPELINE_RUN_CORE_RECIPE_PIPELINETEXT_H
#define PIPELINE_RUN_CORE_RECIPE_PIPELINETEXT_H

#include "core/recipe/StepSyntax.h"

// MLIR's textual pipelines, read into the same steps as YAML and with the same
// places. MLIR's own parser knows neither places nor parameters, and it ignores
// quotes when it looks for the end of a pass's options.

namespace pipeline_run {

/// Parses the pipeline in the scalar `text`.
std::optional<std::vector<StepSyntax>>
parsePipelineText(const Node &text, Diagnostics &diagnostics);

/// Parses `key=value flag` from `begin` to `end` of the scalar `text`, as a
/// map.
std::optional<Node> parseOptionsText(const Node &text, size_t begin, size_t end,
                                     Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_PIPELINETEXT_H
