#ifndef PIPELINE_RUN_CORE_CHECK_REMEDIES_H
#define PIPELINE_RUN_CORE_CHECK_REMEDIES_H

#include "core/plan/Plan.h"
#include "core/registry/Registry.h"

namespace pipeline_run {

/// A pass that gets rid of some kind of op.
struct Lowering {
  std::string pass;
  /// The option that it needs for that, as `name=value`, if any.
  std::string option;

  std::string str() const {
    return option.empty() ? pass : pass + "{" + option + "}";
  }
};

/// Whether `effects`, if they apply, leave no op of that kind.
bool getsRidOf(const ContractCase &effects, const OpKind &kind);

/// The first pass among the built-in contracts that lowers `kind`.
std::optional<Lowering> findLowering(const OpKind &kind, Registry &registry);

/// The checker and the runner say this alike, so that it is shown once.
std::string unmatchedAnchorMessage(StringRef anchor);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_REMEDIES_H
