#ifndef PIPELINE_RUN_CORE_RECIPE_PASSPIPELINE_H
#define PIPELINE_RUN_CORE_RECIPE_PASSPIPELINE_H

#include "core/recipe/Recipe.h"

// Pipeline text as `mlir-opt --pass-pipeline` takes it. Unlike that in a
// recipe, it has no parameters, and its outermost `any` is the root.

namespace pipeline_run {

/// `text` with each `$` doubled, so that none refers to a parameter.
std::string escapeDollars(StringRef text);

/// Parses such text, whose dollars are escaped already.
std::optional<std::vector<StepSyntax>>
parsePassPipeline(const Node &text, Diagnostics &diagnostics);

/// The recipe that runs `text`. Null after an error.
std::shared_ptr<const Recipe> makeRecipeOfPipeline(StringRef text,
                                                   Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_PASSPIPELINE_H
