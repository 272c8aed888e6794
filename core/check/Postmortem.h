#ifndef PIPELINE_RUN_CORE_CHECK_POSTMORTEM_H
#define PIPELINE_RUN_CORE_CHECK_POSTMORTEM_H

// What the contracts can say about a run that has gone wrong.

#include "core/ir/Inventory.h"
#include "core/plan/Plan.h"
#include "core/registry/Registry.h"

namespace pipeline_run {

/// Explains the ops that a run has left against a requirement.
class Postmortem {
public:
  Postmortem(const Inventory &left, const Requirement &requirement,
             Registry &registry)
      : left(left), requirement(requirement), registry(registry) {}

  /// A clause that starts with "; ", or nothing. `steps` have run, and `origin`
  /// has created the ops; null stands for the input. If that is not known,
  /// `steps` is empty.
  std::string explain(const OpKind &kind, ArrayRef<Step> steps,
                      const Step *origin);
  /// The edits that would get rid of the ops explained so far, in words.
  ArrayRef<std::string> remedies() const { return found; }

private:
  const Inventory &left;
  const Requirement &requirement;
  Registry &registry;
  std::vector<std::string> found;
};

/// If `messages` say that `step`, one of `steps`, could not legalize an op: the
/// pass that should have come first. Else nothing.
std::string adviseOnFailure(const Step &step, ArrayRef<Diagnostic> messages,
                            ArrayRef<Step> steps, Registry &registry);

/// The checker and the runner say this alike, so that it is shown once.
std::string unmatchedAnchorMessage(StringRef anchor);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_POSTMORTEM_H
