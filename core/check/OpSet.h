#ifndef PIPELINE_RUN_CORE_CHECK_OPSET_H
#define PIPELINE_RUN_CORE_CHECK_OPSET_H

#include "core/ir/Inventory.h"
#include "core/plan/Plan.h"

namespace pipeline_run {

/// How sure the checker is that the IR holds something. Findings about what is
/// Certain are errors, and about what is Possible warnings; what is Unknown
/// never causes one.
enum class Presence : uint8_t { Absent, Unknown, Possible, Certain };

/// The ops that the IR may hold at some point of a plan.
class OpSet {
public:
  struct Fact {
    Presence presence;
    /// The last step that may have created such ops; null for the input.
    const Step *origin = nullptr;
  };

  /// What a step did to the set.
  struct Changes {
    std::vector<OpKind> created, removed;
    /// Ops of a dialect that it lowers, which it left.
    std::vector<OpKind> kept;
  };

  /// Any ops of these dialects, or none.
  static OpSet anything(ArrayRef<std::string> dialects);
  /// The ops of `module`. Only those that no folding would remove are Certain.
  static OpSet of(mlir::ModuleOp module, const Inventory &inventory);

  const std::map<OpKind, Fact> &facts() const { return known; }
  Presence presenceOf(ArrayRef<OpPattern> patterns) const;

  /// Applies the contract of `step`, which has work with the likelihood `work`.
  /// If it sees only a part of the module, nothing is sure to be removed.
  Changes apply(const Step &step, Presence work, bool seesWholeModule);
  /// Follows a step of which nothing is known.
  void forget(ArrayRef<std::string> dialects);
  void eraseIf(function_ref<bool(const OpKind &)> shouldErase);
  /// Makes this the set that holds after either this path or `other`.
  void join(const OpSet &other);

  bool operator==(const OpSet &other) const;

private:
  void add(const OpKind &kind, Presence presence, const Step *origin);
  void create(ArrayRef<OpPattern> patterns, Presence presence, const Step &step,
              bool onTensors, Changes &changes);

  std::map<OpKind, Fact> known;
};

/// Whether the options of `step` meet the condition of `effects`.
bool optionsSelect(const Step &step, const ContractCase &effects);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_OPSET_H
