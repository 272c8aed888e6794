#ifndef PIPELINE_RUN_CORE_AUTHORING_EVIDENCE_H
#define PIPELINE_RUN_CORE_AUTHORING_EVIDENCE_H

#include "core/ir/OpPattern.h"

#include <map>
#include <set>

namespace pipeline_run {

/// The ops of a module. Only tensors count as a form here. A kind has the count
/// 0 if the results of all its ops are unused, so that any pass may drop them.
using OpCounts = std::map<OpKind, size_t>;
using OpKinds = std::set<OpKind>;

/// What one pass was seen to do.
struct Evidence {
  struct Run {
    OpCounts before, after;
  };
  /// In the working recipe.
  std::vector<Run> runs;
  /// With an earlier step left out: where it succeeded, and what it failed on.
  std::vector<Run> experiments;
  std::vector<OpCounts> failures;
};

/// The fields of a contract that can be learned.
struct LearnedContract {
  explicit LearnedContract(const Evidence &evidence);

  /// The value in YAML, as indented lines. `onTensors` has the names of the ops
  /// that were seen on tensors, and so need their form spelled out.
  std::string str(const std::set<std::string> &onTensors) const;

  OpKinds needs, rejects, removes, keeps, mayRemove, mayCreate, rarelyCreates;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_EVIDENCE_H
