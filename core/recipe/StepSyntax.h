#ifndef PIPELINE_RUN_CORE_RECIPE_STEPSYNTAX_H
#define PIPELINE_RUN_CORE_RECIPE_STEPSYNTAX_H

#include "core/recipe/Node.h"

namespace pipeline_run {

/// A step as it is written, in YAML or in pipeline text. Its values may still
/// refer to parameters.
struct StepSyntax {
  enum class Kind {
    Pass,
    Include,
    Transform,
    Require,
    LowerTo,
    // These hold `steps`.
    Anchor,
    /// The outermost `builtin.module(...)` of pipeline text.
    Root,
    Stage,
    Tool,
    Fixpoint,
    Sequence,
  };

  Kind kind;
  Place place;
  /// The pass, recipe, file, level, op, stage or tool that the step names.
  Node name;
  /// Its `options`, `with`, `entry`, `max`, or the map under `require`.
  Node argument;
  std::vector<StepSyntax> steps;
  std::optional<Node> when, unless;
};

/// Reads a list of steps or one string of pipeline text. Steps with errors are
/// reported and left out.
std::vector<StepSyntax> readSteps(const Node &node, Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_STEPSYNTAX_H
