#ifndef PIPELINE_RUN_CORE_CHECK_FORECAST_H
#define PIPELINE_RUN_CORE_CHECK_FORECAST_H

#include "core/check/CheckReport.h"
#include "core/check/InputSurvey.h"
#include "core/plan/Printing.h"

#include "llvm/ADT/MapVector.h"

namespace pipeline_run {

/// What is expected of one step. For a step that may run several times, each
/// field holds the most that is expected of any of them.
struct StepForecast {
  /// Whether it runs; Absent if a condition or an anchor rules that out.
  Presence runs = Presence::Absent;
  /// Whether the IR holds something that it needs.
  Presence work = Presence::Absent;
  /// Whether the IR holds what it waits for.
  Presence awaited = Presence::Absent;
  /// Ops that it rejects, that break its `require`, or that it can't lower.
  std::map<OpKind, OpSet::Fact> offending;
  /// What its `require` wants some of, and the IR can't hold.
  std::vector<std::string> missing;
  /// The op that its pass runs on is nowhere in the IR.
  bool lacksOwnAnchor = false;
  /// The hazards of its contract whose ops and options are at hand.
  std::vector<const Hazard *> hazards;
  OpSet::Changes changes;
  /// What the IR holds after its last run.
  DialectsLeft left;
  /// For `lower-to`: the passes that it may pick, in order.
  std::vector<const Step *> picks;
};

/// The set of ops, followed through a plan without running it.
struct Forecast {
  /// Starts from the ops of `input`, or from any ops if that is null.
  Forecast(ArrayRef<Step> steps, Program *input, Registry &registry);
  Forecast(ArrayRef<Step> steps, std::shared_ptr<const InputSurvey> input,
           Registry &registry);

  /// Steps that are never reached have an empty forecast.
  const StepForecast &of(const Step &step) const;
  /// How the pass of `step` would be nested in pipeline text.
  NestingPaths nestingOf(const Step &step, Registry &registry) const;

  std::shared_ptr<const InputSurvey> input;
  bool knowsInput;
  /// Whether it rests on an advisory contract, so that nothing is certain.
  bool isAdvisory = false;
  std::optional<BlindSpot> blindSpot;
  /// The passes, `lower-to`'s picks included, in the order in which they first
  /// run.
  std::vector<const Step *> passes;
  std::map<const Step *, StepForecast> steps;
  /// For each anchor that is reached: whether it may match an op.
  llvm::MapVector<const Scope *, std::pair<const Step *, bool>> anchors;
  OpSet output;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_FORECAST_H
