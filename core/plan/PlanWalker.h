#ifndef PIPELINE_RUN_CORE_PLAN_PLANWALKER_H
#define PIPELINE_RUN_CORE_PLAN_PLANWALKER_H

#include "core/plan/Plan.h"

namespace pipeline_run {

/// Follows the control flow of a plan: its conditions, anchors and fixpoints,
/// and the rounds of a `lower-to`. What the IR is, and what a step does to it,
/// is up to the subclass. The runner has the real IR, and the checker a set of
/// the ops that it may hold.
///
/// A failure anywhere ends the walk.
class PlanWalker {
public:
  virtual ~PlanWalker() = default;

  LogicalResult walk(ArrayRef<Step> steps) { return walk(steps, 0); }

protected:
  using Body = function_ref<LogicalResult()>;

  /// Runs a step. For a `lower-to`, that is to call `walkLowering`.
  virtual LogicalResult visitStep(const Step &step) = 0;

  /// Whether the IR holds one of `patterns`; nothing if it may or may not.
  virtual std::optional<bool> holds(ArrayRef<OpPattern> patterns) = 0;
  /// Runs the `body` of a condition for which `holds` had no answer.
  virtual LogicalResult visitUndecided(const Scope &condition, Body body) {
    return body();
  }

  /// Whether to go through the steps under the last of the nested `anchors`,
  /// of which `first` is the first.
  virtual bool enterAnchor(ArrayRef<const Scope *> anchors,
                           const Step &first) = 0;

  /// Runs a fixpoint, by calling `repeat` on its `body`.
  virtual LogicalResult visitFixpoint(const Scope &fixpoint, Body body) = 0;

  /// What must stay the same for a round to count as idle.
  enum class Progress { AnyChange, OpsChanged };
  /// Runs `body` once, and tells whether it has made progress.
  virtual FailureOr<bool> runRound(Progress progress, Body body) = 0;

  /// Whether the IR holds nothing that `target` forbids.
  virtual bool reaches(const Requirement &target) = 0;

  /// Runs `body` until a round changes nothing. Tells whether one did so.
  FailureOr<bool> repeat(unsigned maxRounds, Body body);
  /// Goes through the steps that a `lower-to` picks from, until its target is
  /// reached or a round gets no further. Tells whether it was reached.
  FailureOr<bool> walkLowering(const Step &step);

private:
  LogicalResult walk(ArrayRef<Step> steps, unsigned depth);
  LogicalResult walkScope(const Scope &scope, const Step &first, Body body);
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_PLANWALKER_H
