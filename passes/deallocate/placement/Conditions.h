// Boolean conditions, such as "the function owns this root's buffer", as a
// small SSA graph apart from the IR. Nearly all of them prove constant. Only
// those that a free still depends on after `solve` become ops.

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_CONDITIONS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_CONDITIONS_H

#include "passes/deallocate/analysis/Roots.h"

namespace pipeline_run::deallocate {

struct Condition {
  enum Kind {
    Constant,   ///< `truth`.
    Existing,   ///< `value`, an i1 that the program already computes.
    SameBuffer, ///< Whether `value` and `other` refer to one allocation.
    Fresh,      ///< Whether the call result `value` is a new buffer.
    Freed,      ///< Whether a call has freed its operand `argument`.
    Not,
    And,
    Or,
    Select,
    /// One operand for each edge into `node`.
    Phi,
    /// The second operand, or false if the first is known to be false. It is an
    /// `And` whose first operand is not worth computing at run time.
    StaticAnd,
    /// The first operand, or true if all the others are known to be true. Those
    /// are never computed at run time.
    StaticOr,
  };

  Kind kind;
  llvm::SmallVector<Condition *, 2> operands;
  /// Where it is computed.
  InsertionPoint point;
  mlir::Value value, other;
  mlir::OpOperand *argument = nullptr;
  const Node *node = nullptr;

  // `Conditions::solve` fills in the rest.
  Truth truth = Truth::Unreached;
  /// A simpler condition with the same value.
  Condition *replacement = nullptr;
  llvm::SmallVector<Condition *, 2> users;

  /// The end of the chain of replacements.
  Condition *simplest();
};

/// Builds and owns the conditions of one function.
class Conditions {
public:
  Conditions();
  Conditions(const Conditions &) = delete;

  /// `truth` must not be `Dynamic`.
  Condition *constant(Truth truth) { return &all[static_cast<size_t>(truth)]; }
  Condition *constant(bool value) {
    return constant(value ? Truth::True : Truth::False);
  }
  /// Adds a condition without operands that is known only at run time.
  Condition *dynamic(Condition condition);
  Condition *make(Condition::Kind kind, llvm::ArrayRef<Condition *> operands);
  /// Adds a phi, whose operands the caller fills in.
  Condition *phi(const Node &node);

  Condition *negate(Condition *a) { return make(Condition::Not, a); }
  Condition *both(Condition *a, Condition *b) {
    return make(Condition::And, {a, b});
  }

  /// Finds the truth of every condition by optimistic constant propagation, and
  /// simplifies those that stay dynamic.
  void solve();

  /// Where new conditions are computed.
  InsertionPoint point;

private:
  std::deque<Condition> all;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_CONDITIONS_H
