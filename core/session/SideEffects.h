#ifndef PIPELINE_RUN_CORE_SESSION_SIDEEFFECTS_H
#define PIPELINE_RUN_CORE_SESSION_SIDEEFFECTS_H

#include "core/run/Runner.h"

namespace pipeline_run {

/// While it lives, it notes what steps do besides changing the IR, so that a
/// run which skips them can do the same.
class SideEffects {
public:
  SideEffects(ArrayRef<Step> steps, Diagnostics &diagnostics);
  SideEffects(const SideEffects &) = delete;
  ~SideEffects() { diagnostics.listener = std::move(outerListener); }

  /// False once there was an error, or a pass has printed something.
  bool canBeReplayed() const;
  /// The diagnostics so far, along with what a report says of `done`.
  std::string save(ArrayRef<CachedStep> done) const;
  /// Reports the diagnostics in what `save` has returned, and returns the rest.
  std::vector<CachedStep> replay(StringRef saved);

private:
  uint64_t countPrinted() const;

  /// Of the steps and their scopes. A recipe may be edited around them.
  std::vector<Place> places;
  Diagnostics &diagnostics;
  std::function<void(const Diagnostic &)> outerListener;
  std::vector<Diagnostic> heard;
  unsigned errorsBefore;
  uint64_t printedBefore;
};

/// How many of `steps` come before the first that may start a program or write
/// a file.
size_t countStepsWithoutHostAccess(const Plan &plan, ArrayRef<Step> steps);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SESSION_SIDEEFFECTS_H
