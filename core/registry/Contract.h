#ifndef PIPELINE_RUN_CORE_REGISTRY_CONTRACT_H
#define PIPELINE_RUN_CORE_REGISTRY_CONTRACT_H

#include "core/ir/OpPattern.h"
#include "core/recipe/Node.h"

#include <map>

namespace pipeline_run {

/// What a pass does to the set of ops, always or under a condition.
struct ContractCase {
  /// The condition: the IR holds one of these, if there are any...
  OpPatterns has;
  /// ...and none of these...
  OpPatterns lacks;
  /// ...and this option has this value, if it is named. An empty value stands
  /// for any, and "null" for none.
  std::string option, optionValue;

  /// Passes whose built-in contracts apply, in order, before the rest.
  std::vector<std::string> actsAs;
  /// Ops on which the pass fails or goes wrong.
  OpPatterns rejects;
  /// Ops of which none is left afterwards, except those that it `keeps`.
  OpPatterns removes, keeps;
  /// Ops that it may get rid of, and ops that it leaves as a rule.
  OpPatterns mayRemove, rarelyRemoves;
  /// Ops on tensors that become the same ops on buffers.
  OpPatterns bufferizes;
  /// By falling likelihood. What is rarely created never causes a finding.
  OpPatterns creates, mayCreate, rarelyCreates;
  /// What it removes lives on as scalar ops of the same names.
  bool scalarizes = false;
  /// Having nothing to work on is worth no warning here.
  bool mayIdle = false;
  /// The contract doesn't say what the pass does here, but for what it `keeps`.
  bool unknown = false;
};

/// A known way in which a pass miscompiles.
struct Hazard {
  /// By which a recipe acknowledges it.
  std::string name;
  /// The ops that it takes, and an option as in a case.
  OpPatterns has;
  std::string option, optionValue;
  /// A shape of code that the input must hold too, from check/Triggers.h.
  std::string trigger;
  /// What goes wrong; it completes "it ...".
  std::string effect;
  /// A link to the bug report.
  std::string report;
};

/// What an option's type doesn't say about its legal values.
struct OptionRule {
  std::optional<int64_t> min, max;
  /// Numbers outside the range that have a meaning, with that meaning.
  std::map<int64_t, std::string> special;
  bool powerOfTwo = false;
  std::vector<std::string> choices;
  enum class Names {
    Anything,
    Dialect,
    Pipeline,
    Op,
    File
  } names = Names::Anything;
  /// Every step with this option must give it the same value; this is the value
  /// of a step that leaves it unset or 0.
  std::optional<std::string> agreesOn;
};

/// When a module pass gives the same result on parts of a module that don't
/// refer to each other as on the whole.
struct Separability {
  /// What the IR may hold, if that is limited, and what it may not.
  OpPatterns only, none;
  /// The options that may be set.
  std::vector<std::string> options;
  /// The symbols that the pass adds on first need, the same in every part.
  std::vector<std::string> declares;
  /// With its default options, a part may also refer to another's functions and
  /// globals, since the pass needs only their declarations.
  bool declarationsSuffice = false;
};

/// What the checker knows about a pass. docs/checks.md describes each field.
struct Contract {
  enum class Kind { Optimization, Lowering, Cleanup };
  Kind kind = Kind::Optimization;

  /// The pass does nothing unless the IR holds one of these. Empty if it may
  /// always have work.
  OpPatterns needs;
  /// What it always does, followed by what it does under conditions.
  std::vector<ContractCase> cases;
  /// It must come after the step that removes these.
  OpPatterns waitsFor;
  /// Passes that do the same job share a role.
  std::string role;
  /// It must be the first step of its role.
  bool once = false;
  /// Running it twice in a row is the same as running it once.
  bool idempotent = false;
  /// It may fold any op away.
  bool simplifies = false;
  /// In passing, it erases dead ops and folds those on constants.
  bool folds = false;
  bool needsSymbolTable = false;
  bool hostAccess = false;
  /// It runs other passes, which its options or the IR name.
  bool runsPasses = false;
  /// Run on each function alone, it gives the same result as on their module.
  bool functionLocal = false;
  std::optional<Separability> separable;
  std::map<std::string, OptionRule, std::less<>> options;
  /// Shown with findings about the pass.
  std::string advice;
  std::vector<Hazard> hazards;
  /// It is evidence and no proof: learned from runs, or written for another
  /// version of the pass. Findings that rest on it are warnings at most.
  bool advisory = false;

  /// For a name that is not registered: what became of it...
  std::string retired;
  /// ...or why a step with that name can be left out.
  std::string unneeded;

  /// As written, for `describe`.
  Node source;

  /// Calls `visit` on every pattern.
  void forEachPattern(function_ref<void(const OpPattern &)> visit) const;
};

using ContractPtr = std::shared_ptr<const Contract>;

/// Allows anything if there is no contract, or it has no rule for the option.
const OptionRule &ruleFor(StringRef option, const Contract *contract);

/// Reads one pattern or a list of them.
OpPatterns readPatterns(const Node &node, const Twine &what,
                        Diagnostics &diagnostics);

ContractPtr readContract(const Node &node, Diagnostics &diagnostics);

/// The keys of a contract, each with a line of help.
ArrayRef<std::pair<StringRef, StringRef>> contractKeys();

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REGISTRY_CONTRACT_H
