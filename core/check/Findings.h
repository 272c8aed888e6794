#ifndef PIPELINE_RUN_CORE_CHECK_FINDINGS_H
#define PIPELINE_RUN_CORE_CHECK_FINDINGS_H

#include "core/check/Remedies.h"

namespace pipeline_run {

/// What the checks share: the forecast, and ways to word a finding about it.
struct Findings {
  const Forecast &forecast;
  Registry &registry;
  Diagnostics &diagnostics;
  RemedyFinder &remedies;
  CheckReport &details;

  /// An error if `presence` is Certain, and else a warning.
  Severity severityOf(Presence presence) const;
  Diagnostics::Builder report(Presence presence, const Step &step,
                              const Twine &message) const;
  /// Completes `finding`, and records `remedy` as its cure.
  void finish(Diagnostics::Builder finding, std::optional<Remedy> remedy) const;

  /// The passes that run before or after `step`, the nearest first.
  SmallVector<const Step *> before(const Step &step) const;
  ArrayRef<const Step *> after(const Step &step) const;

  /// "step 4 (x) creates a and b", or "the input holds a and b".
  static std::string describeOrigin(const Step *origin, Presence presence,
                                    ArrayRef<OpKind> kinds);
};

/// Steps and anchors that have nothing to work on.
void checkIdleSteps(const Findings &findings);

/// Steps that come too early, too late or twice, or disagree with another.
void checkOrder(const Findings &findings);

/// Ops that no step lowers, and that `goal` doesn't want.
void checkLeftovers(const Findings &findings, const Goal &goal);

/// Passes that are known to miscompile such IR as they will be given.
void checkHazards(const Findings &findings, ArrayRef<Node> acknowledged,
                  Program *input);

/// `require` and `lower-to` steps that will fail.
void checkAssertions(const Findings &findings, ArrayRef<Step> steps);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_FINDINGS_H
