#include "core/plan/PlanWalker.h"

using namespace pipeline_run;

LogicalResult PlanWalker::walk(ArrayRef<Step> steps, unsigned depth) {
  return forEachGroup(
      steps, depth, [&](const Scope *scope, ArrayRef<Step> group) {
        if (!scope)
          return visitStep(group.front());
        return walkScope(*scope, group.front(),
                         [&] { return walk(group, depth + 1); });
      });
}

LogicalResult PlanWalker::walkScope(const Scope &scope, const Step &first,
                                    Body body) {
  switch (scope.kind) {
  case Scope::Kind::Include:
  case Scope::Kind::Stage:
  case Scope::Kind::Tool:
    return body();
  case Scope::Kind::Fixpoint:
    return visitFixpoint(scope, body);
  case Scope::Kind::Anchor: {
    SmallVector<const Scope *> anchors = first.scopesOf(Scope::Kind::Anchor);
    anchors.truncate(llvm::find(anchors, &scope) - anchors.begin() + 1);
    return enterAnchor(anchors, first) ? body() : success();
  }
  case Scope::Kind::When:
  case Scope::Kind::Unless: {
    std::optional<bool> answer = holds(scope.has);
    if (!answer)
      return visitUndecided(scope, body);
    return *answer == (scope.kind == Scope::Kind::When) ? body() : success();
  }
  }
  llvm_unreachable("unknown kind of scope");
}

FailureOr<bool> PlanWalker::repeat(unsigned maxRounds, Body body) {
  for (unsigned round = 0; round < maxRounds; ++round) {
    FailureOr<bool> changed = runRound(Progress::AnyChange, body);
    if (failed(changed))
      return failure();
    if (!*changed)
      return true;
  }
  return false;
}

FailureOr<bool> PlanWalker::walkLowering(const Step &step) {
  // A late pass may create ops that an early one lowers.
  constexpr unsigned maxRounds = 4;
  const Plan &lowering = *step.lowering;
  for (unsigned round = 0; round < maxRounds; ++round) {
    FailureOr<bool> changed =
        runRound(Progress::OpsChanged, [&] { return walk(lowering.steps); });
    if (failed(changed))
      return failure();
    if (!lowering.target || reaches(*lowering.target))
      return true;
    if (!*changed)
      break;
  }
  return false;
}
