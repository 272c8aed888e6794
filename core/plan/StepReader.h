#ifndef PIPELINE_RUN_CORE_PLAN_STEPREADER_H
#define PIPELINE_RUN_CORE_PLAN_STEPREADER_H

#include "core/plan/Names.h"
#include "core/plan/Schedule.h"
#include "core/recipe/Parameters.h"

namespace pipeline_run {

/// Fills in one step from what the recipe says of it, and reports what is
/// wrong. Each `read` fails if the step is not to join the plan.
struct StepReader {
  /// `step.contract` is the recipe's own contract for the pass, if it has one.
  LogicalResult readPass(Step &step, const Node &name, const Node &options);
  /// `load` reads the file, once it is known to be worth reading.
  LogicalResult readTransform(Step &step, const Node &file, const Node &entry,
                              DefaultEntry fallback,
                              llvm::function_ref<SourcePtr()> load);
  LogicalResult readRequire(Step &step, const Node &written,
                            const Place &place);

  /// Refuses a step that works on the whole module, if it is under an anchor.
  LogicalResult checkUnanchored(const Step &step);
  /// Reads patterns of ops, and checks that those can exist.
  OpPatterns readOps(const Node &node, const Twine &what);

  Registry &registry;
  NameChecker names;
  const Parameters &parameters;
  Diagnostics &diagnostics;
  bool allowsHostAccess;
  /// A step that is switched off is checked only as far as it can be without
  /// its parameters and files.
  bool isEnabled;

private:
  void tryOut(const Step &step);
  void warnIfAnchored(const Step &step);
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_STEPREADER_H
