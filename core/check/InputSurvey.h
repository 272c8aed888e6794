#ifndef PIPELINE_RUN_CORE_CHECK_INPUTSURVEY_H
#define PIPELINE_RUN_CORE_CHECK_INPUTSURVEY_H

#include "core/check/OpSet.h"
#include "core/ir/Program.h"
#include "core/registry/Registry.h"

#include <set>

namespace pipeline_run {

/// The names of an op's isolated ancestors below the root, and then its own.
using AnchorPath = std::vector<std::string>;

/// All that a forecast takes from its input.
struct InputSurvey {
  /// Surveys `input`. If that is null, the IR may hold anything.
  static InputSurvey of(Program *input, Registry &registry);

  bool isKnown = false;
  /// Only those that no folding would remove are Certain.
  OpSet ops;
  /// Those that the IR could come to hold.
  std::vector<std::string> dialects;
  /// The isolated ops, counted by path.
  std::map<AnchorPath, size_t> containers;
  /// The paths of the functions, and of any code outside them.
  std::set<AnchorPath> placesOfCode;
  /// Whether the input sets its own index width.
  bool hasDataLayout = false;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_INPUTSURVEY_H
