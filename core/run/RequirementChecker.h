#ifndef PIPELINE_RUN_CORE_RUN_REQUIREMENTCHECKER_H
#define PIPELINE_RUN_CORE_RUN_REQUIREMENTCHECKER_H

#include "core/ir/Program.h"
#include "core/plan/Plan.h"
#include "core/registry/Registry.h"

namespace pipeline_run {

/// Holds the real IR to a target or a `require`, and explains the ops that
/// shouldn't be there.
class RequirementChecker {
public:
  RequirementChecker(Program &program, Registry &registry,
                     Diagnostics &diagnostics)
      : program(program), registry(registry), diagnostics(diagnostics) {}

  /// Credits `step` with the kinds of op that are new; null stands for the
  /// input.
  void trackOrigins(const Step *step);
  /// Steps have gone by unseen, so the next ops have no known origin.
  void loseTrack() {
    origins.clear();
    isLost = true;
  }

  bool satisfies(const Requirement &requirement) {
    return countForbidden(requirement).empty();
  }
  /// Reports what breaks `requirement` after `steps`, under `headline`.
  LogicalResult check(const Requirement &requirement, ArrayRef<Step> steps,
                      const Twine &headline);
  /// Reports the ops that a `lower-to` step has left, and fails.
  LogicalResult reportUnlowerable(const Step &step);

private:
  std::map<OpKind, size_t> countForbidden(const Requirement &requirement);
  mlir::Operation *findFirst(const OpKind &kind);

  Program &program;
  Registry &registry;
  Diagnostics &diagnostics;
  llvm::StringMap<const Step *> origins;
  llvm::StringSet<> ofUnknownOrigin;
  bool isLost = false;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_REQUIREMENTCHECKER_H
