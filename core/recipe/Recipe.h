#ifndef PIPELINE_RUN_CORE_RECIPE_RECIPE_H
#define PIPELINE_RUN_CORE_RECIPE_RECIPE_H

#include "core/recipe/StepSyntax.h"

namespace pipeline_run {

/// The latest version of the recipe format.
constexpr int64_t recipeVersion = 1;

struct Parameter {
  std::string name;
  Place place;
  std::string description;
  /// Without one, the parameter must be set.
  std::optional<Node> defaultValue;
  std::vector<Node> choices;
};

/// A recipe as it is written. Later layers read the nodes; absent ones are
/// null.
struct Recipe {
  SourcePtr source;
  /// Its `name`, or else the stem of its file.
  std::string name;
  std::string description;
  std::vector<Parameter> parameters;
  std::vector<StepSyntax> steps;
  Node target, contracts, tests;
  /// A Lighthouse descriptor uses variables without declaring them.
  bool isLighthouse = false;
  /// Errors were reported. What could be read is here, so that one run can
  /// report the errors in that too.
  bool hasErrors = false;
  /// The hazards that its author knows of.
  Node acknowledge;
};

/// Returns nothing if the text can't be read as a recipe at all.
std::optional<Recipe> parseRecipe(const SourcePtr &source,
                                  Diagnostics &diagnostics);

/// The same for text in memory; `name` stands for it in diagnostics.
std::optional<Recipe> parseRecipe(StringRef text, StringRef name,
                                  Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_RECIPE_H
