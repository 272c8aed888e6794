#ifndef PIPELINE_RUN_CORE_CHECK_FORECAST_H
#define PIPELINE_RUN_CORE_CHECK_FORECAST_H

#include "core/check/OpSet.h"
#include "core/plan/Printing.h"
#include "core/registry/Registry.h"
#include "core/ir/Program.h"

#include "llvm/ADT/MapVector.h"

namespace pipeline_run {

/// The names of an op's isolated ancestors below the root, and then its own.
using AnchorPath = std::vector<std::string>;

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
  OpSet::Changes changes;
  /// For `lower-to`: the passes that it may pick, in order.
  std::vector<const Step *> picks;
};

/// The set of ops, followed through a plan without running it.
struct Forecast {
  /// Starts from the ops of `input`, or from any ops if that is null.
  Forecast(ArrayRef<Step> steps, Program *input, Registry &registry);

  /// Steps that are never reached have an empty forecast.
  const StepForecast &of(const Step &step) const;
  /// How the pass of `step` would be nested in pipeline text.
  NestingPaths nestingOf(const Step &step, Registry &registry) const;

  bool knowsInput;
  /// Whether the input sets its own index width.
  bool hasDataLayout = false;
  /// The passes, `lower-to`'s picks included, in the order in which they first
  /// run.
  std::vector<const Step *> passes;
  std::map<const Step *, StepForecast> steps;
  /// For each anchor that is reached: whether it may match an op.
  llvm::MapVector<const Scope *, std::pair<const Step *, bool>> anchors;
  /// The input's isolated ops, counted by path.
  std::map<AnchorPath, size_t> containers;
  OpSet output;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_FORECAST_H
