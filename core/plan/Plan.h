#ifndef PIPELINE_RUN_CORE_PLAN_PLAN_H
#define PIPELINE_RUN_CORE_PLAN_PLAN_H

#include "core/registry/Contract.h"
#include "core/registry/PassEntry.h"

namespace pipeline_run {

struct Plan;

/// Something that encloses a run of consecutive steps.
struct Scope {
  enum class Kind { Include, Stage, Tool, Anchor, Fixpoint, When, Unless };

  Kind kind;
  Place place;
  /// The recipe, stage, tool or op.
  std::string name;
  /// For a fixpoint.
  unsigned maxRounds = 0;
  /// For a condition, which is decided on entry: the IR holds one of these.
  OpPatterns has;

  /// Whether the IR decides how often its steps run.
  bool dependsOnIR() const { return kind >= Kind::Fixpoint; }
};

/// What a `tool:` step calls this program's own engine.
constexpr StringRef engineToolName = "pipeline-run";

/// An option with its checked value, or a list's elements.
struct OptionValue {
  const OptionInfo *info;
  Place place;
  std::vector<std::string> values;
};

/// A `require` step, or a target: what the IR may, may not and must hold.
struct Requirement {
  std::optional<OpPatterns> only;
  OpPatterns none, some;
  Place place;

  /// What `target: llvm` allows.
  static OpPatterns translatableToLLVM();

  /// Whether ops of that kind break `only` or `none`.
  bool forbids(const OpKind &kind) const;
};

/// One numbered step, with every value filled in and checked.
struct Step {
  enum class Kind { Pass, Transform, Require, LowerTo };

  Kind kind;
  /// From 1. The passes that `lower-to` may pick have the number of that step.
  unsigned number = 0;
  /// The pass, or else "transform", "require" or "lower-to".
  std::string name;
  Place place;
  /// Outermost first.
  std::vector<std::shared_ptr<const Scope>> scopes;

  /// Whether it is one of the steps that a `lower-to` picks from.
  bool isPicked = false;

  const PassEntry *pass = nullptr;
  std::vector<OptionValue> options;
  /// The options as MLIR's parser takes them.
  std::string optionsText;
  /// Null if the pass has none.
  ContractPtr contract;

  SourcePtr schedule;
  /// The schedule's entry point, or the level to lower to.
  std::string argument;
  Requirement requirement;
  /// The steps that `lower-to` picks from, in order, and the target they reach.
  std::shared_ptr<const Plan> lowering;

  /// The tool that runs it; null for our own engine.
  Tool *tool() const { return pass ? pass->tool() : nullptr; }
  /// "step 3 (cse)", for messages.
  std::string label() const;
  /// What it does, in one line: `cse`, `canonicalize{top-down=false}`.
  std::string summary() const;
  const OptionValue *findOption(StringRef name) const;
  /// The enclosing scopes of one kind, outermost first.
  SmallVector<const Scope *> scopesOf(Scope::Kind kind) const;
  /// Their names.
  std::vector<std::string> namesOf(Scope::Kind kind) const;
  /// Adds the chain of includes that leads to the step.
  void noteIncludes(Diagnostics::Builder &diagnostic) const;
};

/// A recipe with its includes, parameters and constant conditions worked out.
struct Plan {
  std::string name;
  std::vector<Step> steps;
  std::optional<Requirement> target;
  bool allowsHostAccess = false;
  /// The names under `acknowledge`: hazards that need no warning.
  std::vector<Node> acknowledged;
};

/// Splits `steps`, which share their first `depth` scopes, into single steps
/// (with a null scope) and runs that share one more. Stops at a failure.
LogicalResult
forEachGroup(ArrayRef<Step> steps, unsigned depth,
             function_ref<LogicalResult(const Scope *, ArrayRef<Step>)> visit);

/// Whether a run can stop after the first `count` of `steps`, and another take
/// up the rest: no condition or fixpoint reaches across that point.
bool isCheckpoint(ArrayRef<Step> steps, size_t count);

/// The steps that `--from` and `--to` select; either may be empty.
std::optional<ArrayRef<Step>> selectSteps(const Plan &plan, StringRef from,
                                          StringRef to,
                                          Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_PLAN_H
