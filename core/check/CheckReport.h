#ifndef PIPELINE_RUN_CORE_CHECK_CHECKREPORT_H
#define PIPELINE_RUN_CORE_CHECK_CHECKREPORT_H

// What a check finds besides its diagnostics, for programs to read. The steps
// are those of the plan that was checked.

#include "core/plan/Plan.h"

namespace pipeline_run {

/// One change to a recipe.
struct Edit {
  enum class Kind { Insert, Move, Remove, SetOption };

  Kind kind;
  /// The step to move, remove or set an option on.
  const Step *step = nullptr;
  /// The step before which it is inserted or moved; null for the recipe's end.
  /// It then stands outside every scope that starts with that step.
  const Step *before = nullptr;
  /// The pass to insert.
  std::string pass;
  /// The option to set, or one that the inserted pass needs.
  std::string option, value;
};

/// The changes that cure one finding, in the plan as it stands.
struct Remedy {
  /// The finding's position in `Diagnostics::all`.
  size_t diagnostic = 0;
  /// Those with the same `before` stand in this order.
  std::vector<Edit> edits;
  /// The same in words.
  std::string text;
  /// The forecast of the edited plan has lost the finding, and gained none.
  bool isCertain = false;
};

struct DialectsLeft {
  /// Those that the IR likely holds, sorted.
  std::vector<std::string> names;
  /// The checker has no input, or has lost track of the IR.
  bool mayHoldOthers = false;
};

/// The first step after which the IR may hold anything.
struct BlindSpot {
  unsigned number;
  std::string name;
  /// Such as "it has no contract".
  std::string reason;
};

struct CheckReport {
  std::vector<Remedy> remedies;
  /// For each step that may run.
  std::map<const Step *, DialectsLeft> dialectsAfter;
  /// Nothing if the check has followed the IR to the end.
  std::optional<BlindSpot> blindSpot;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_CHECKREPORT_H
