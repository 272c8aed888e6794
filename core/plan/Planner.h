#ifndef PIPELINE_RUN_CORE_PLAN_PLANNER_H
#define PIPELINE_RUN_CORE_PLAN_PLANNER_H

#include "core/codegen/Target.h"
#include "core/plan/Plan.h"
#include "core/recipe/Loader.h"
#include "core/registry/Registry.h"

namespace pipeline_run {

struct PlanOptions {
  /// Values for the recipe's parameters, as from `--set`.
  std::vector<Node::Entry> settings;
  /// The parameters whose `--set` has been reported as malformed.
  std::vector<std::string> malformedSettings;
  /// What `${target.cpu}` and its like stand for.
  Target target;
  bool allowHostAccess = false;
  bool allowUnregisteredDialects = false;
};

/// Expands `recipe` and validates every step. Reports all the errors there are,
/// and returns nothing if there is one. The plan points into `registry`.
std::optional<Plan> buildPlan(const Recipe &recipe, const PlanOptions &options,
                              Loader &loader, Registry &registry,
                              Diagnostics &diagnostics);

/// The levels that `lower-to` takes.
std::vector<std::string> loweringLevels();

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_PLANNER_H
