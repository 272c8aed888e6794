#ifndef PIPELINE_RUN_CORE_CHECK_LOWERINGS_H
#define PIPELINE_RUN_CORE_CHECK_LOWERINGS_H

// Which pass gets rid of which op, and which ops a recipe wants to be rid of.

#include "core/check/Forecast.h"

namespace pipeline_run {

/// A pass that gets rid of some kind of op.
struct Lowering {
  std::string pass;
  /// The option that it needs for that, if any.
  std::string option, value;

  std::string str() const {
    return option.empty() ? pass : pass + "{" + option + "=" + value + "}";
  }
};

/// The first `limit` passes among the built-in contracts that lower `kind`,
/// and don't lead to another back end than `target`.
std::vector<Lowering> findLowerings(const OpKind &kind, Registry &registry,
                                    size_t limit,
                                    const Requirement *target = nullptr);

/// The case by which `step` lowers `kind`. Failing that, one by which it would
/// with other options; or null.
const ContractCase *findLoweringCase(const Step &step, const OpKind &kind,
                                     Registry &registry);

/// Whether `step` lowers `kind` with the options that it has.
bool lowers(const Step &step, const OpKind &kind, Registry &registry);

/// Whether the pass makes ops of the LLVM dialect out of others.
bool convertsToLLVM(const Contract &contract);

/// Whether `step` has nothing to work on, and that is worth a warning.
bool isIdle(const Step &step, const Forecast &forecast);

/// The ops that should be gone at the end of a plan.
struct Goal {
  /// Without one, only a step that lowers an op shows that it is unwanted.
  std::optional<Requirement> target;
  /// The recipe names no target, but its steps show this one.
  bool isImplied = false;

  const Requirement *targetOrNull() const {
    return target ? &*target : nullptr;
  }
};

/// `target`; or, if `mayImply`, LLVM for a plan that evidently lowers to it.
Goal findGoal(const std::optional<Requirement> &target,
              const Forecast &forecast, bool mayImply);

/// The ops that `forecast` likely leaves, and `goal` doesn't want.
std::vector<OpKind> findLeftovers(const Forecast &forecast, const Goal &goal,
                                  Registry &registry);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_LOWERINGS_H
