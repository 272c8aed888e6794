#ifndef PIPELINE_RUN_CORE_CHECK_REMEDIES_H
#define PIPELINE_RUN_CORE_CHECK_REMEDIES_H

// Finds a remedy by trying it. Each likely edit is made on a copy of the plan,
// and the forecast of that copy tells whether the problem is gone and what new
// ones have come. Those are then cured in their turn:
//
//   convert-vector-to-llvm    leaves vector.print of a vector
//   + convert-vector-to-scf   before it cures that, and creates scf.for
//   + convert-scf-to-cf       after that cures those, and leaves nothing new
//
// So a pass that already stands where it would help is never advised.

#include "core/check/Lowerings.h"

namespace pipeline_run {

/// A remedy for ops that are left or rejected.
struct Cure {
  Remedy remedy;
  /// The leftovers that it gets rid of.
  std::vector<OpKind> cured;
};

inline std::optional<Remedy> remedyOf(const std::optional<Cure> &cure) {
  return cure ? std::optional(cure->remedy) : std::nullopt;
}

class RemedyFinder {
public:
  /// `forecast` is that of `steps`. All must outlive the finder.
  RemedyFinder(ArrayRef<Step> steps, const Forecast &forecast, const Goal &goal,
               Registry &registry)
      : steps(steps), forecast(forecast), goal(goal), registry(registry) {}

  /// Gets rid of `kind` before it reaches `rejecter`, or the end if that is
  /// null. Nothing if no edit that it has tried does so.
  std::optional<Cure> cure(const OpKind &kind, const Step *rejecter);

  /// Nothing if the step can't be moved there.
  std::optional<Remedy> moveBefore(const Step &step, const Step &other);
  std::optional<Remedy> moveAfter(const Step &step, const Step &other);

private:
  friend class RemedySearch;

  ArrayRef<Step> steps;
  const Forecast &forecast;
  const Goal &goal;
  Registry &registry;
  /// How many more steps may be simulated, which bounds the time of a check.
  int64_t budget = 12'000;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_REMEDIES_H
