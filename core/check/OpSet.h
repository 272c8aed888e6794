#ifndef PIPELINE_RUN_CORE_CHECK_OPSET_H
#define PIPELINE_RUN_CORE_CHECK_OPSET_H

#include "core/plan/Plan.h"

namespace pipeline_run {

/// How sure the checker is that the IR holds something. Findings about what is
/// Certain are errors, and about what is Possible warnings; what is Unknown
/// never causes one.
enum class Presence : uint8_t { Absent, Unknown, Possible, Certain };

/// A case of a contract whose condition may hold, and how surely it does.
struct ActiveCase {
  const ContractCase *effects;
  Presence likelihood;
};

/// The ops that the IR may hold at some point of a plan.
class OpSet {
public:
  struct Fact {
    Presence presence;
    /// The last step that may have created such ops; null for the input.
    const Step *origin = nullptr;
    /// All of them are dead or work on constants, so a pass that folds in
    /// passing likely gets rid of them.
    bool isFoldable = false;
  };

  /// What a step did to the set.
  struct Changes {
    std::vector<OpKind> created, removed;
    /// Ops of a dialect that it lowers, which it left.
    std::vector<OpKind> kept;
  };

  const std::map<OpKind, Fact> &facts() const { return known; }
  Presence presenceOf(ArrayRef<OpPattern> patterns) const;

  /// The cases of `contract` that apply if `step` is given these ops, and has
  /// work with the likelihood `work`.
  SmallVector<ActiveCase> select(const Contract &contract, const Step &step,
                                 Presence work) const;
  /// Applies `cases`. If the step sees only a part of the module, nothing is
  /// sure to be removed.
  void apply(ArrayRef<ActiveCase> cases, const Step &step, bool seesWholeModule,
             Changes &changes);
  /// Follows a pass that erases dead ops and folds those on constants.
  void fold();
  /// Follows a pass that may rewrite any op away.
  void simplify();
  /// Follows a step of which nothing is known, but what its `cases` keep.
  void forget(ArrayRef<std::string> dialects, ArrayRef<ActiveCase> cases = {});

  void add(const OpKind &kind, const Fact &added);
  void eraseIf(function_ref<bool(const OpKind &)> shouldErase);
  /// Makes this the set that holds after either this path or `other`.
  void join(const OpSet &other);

  bool operator==(const OpSet &other) const;

private:
  void create(ArrayRef<OpPattern> patterns, Presence presence, const Step &step,
              bool onTensors, Changes &changes);

  std::map<OpKind, Fact> known;
};

/// Whether the options of `step` meet the condition of a case or a hazard.
bool optionsSelect(const Step &step, StringRef option, StringRef value);
inline bool optionsSelect(const Step &step, const ContractCase &effects) {
  return optionsSelect(step, effects.option, effects.optionValue);
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_OPSET_H
