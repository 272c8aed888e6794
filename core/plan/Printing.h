#ifndef PIPELINE_RUN_CORE_PLAN_PRINTING_H
#define PIPELINE_RUN_CORE_PLAN_PRINTING_H

#include "core/plan/Plan.h"

namespace pipeline_run {

/// The `pipeline:` of a recipe that runs these pass and transform steps under
/// their anchors. Their other scopes are left out.
std::string toYaml(ArrayRef<Step> steps);

/// The anchors, outermost first, that a pass needs between its step's own and
/// the ops that it runs on. There is one path for each place where they lie.
using NestingPaths = std::vector<std::vector<std::string>>;

/// What `toPipelineText` can't tell from the steps alone.
struct PipelineHints {
  function_ref<NestingPaths(const Step &)> nestingOf;
  /// The passes that a `lower-to` picks, or null if that is not known.
  function_ref<const std::vector<const Step *> *(const Step &)> picksOf;
};

/// `steps` as `builtin.module(...)`, or nothing after reporting each step that
/// pipeline text can't express.
std::optional<std::string> toPipelineText(ArrayRef<Step> steps,
                                          const PipelineHints &hints,
                                          Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_PRINTING_H
