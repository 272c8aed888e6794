#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_CONDITIONS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_CONDITIONS_H

#include "passes/deallocate/analysis/Roots.h"

// Run-time conditions, such as "this root owns its buffer", as a graph apart
// from the IR. Most prove constant; only the rest become ops, on demand.

namespace pipeline_run::deallocate {

struct Condition {
  enum Kind {
    Fixed,      ///< `truth`.
    Given,      ///< `value`, an i1 of the input.
    SameBuffer, ///< Whether `value` and `other` refer to one allocation.
    Fresh,      ///< Whether the call result `value` is a new buffer.
    Freed,      ///< Whether a call has freed its operand `argument`.
    Not,
    And,
    Or,
    Select,
    Merge,    ///< One operand for each edge into `node`.
    Provided, ///< The second operand; false if the first is known to be.
    Presumed, ///< The first operand; true if all the others are known to be.
  };

  Kind kind;
  llvm::SmallVector<Condition *, 2> operands;
  /// Where it is computed.
  Point point;
  mlir::Value value, other;
  mlir::OpOperand *argument = nullptr;
  const Node *node = nullptr;
  Truth truth = Truth::Unreached;
  /// A simpler condition with the same value.
  Condition *replacement = nullptr;
  llvm::SmallVector<Condition *, 2> users;

  Condition *simplest();
};

class Conditions {
public:
  Conditions();
  Conditions(const Conditions &) = delete;

  /// `truth` must not be `Dynamic`.
  Condition *fixed(Truth truth) { return &all[static_cast<size_t>(truth)]; }
  Condition *fixed(bool value) {
    return fixed(value ? Truth::True : Truth::False);
  }
  /// Adds a condition that is known only at run time.
  Condition *dynamic(Condition condition);
  Condition *make(Condition::Kind kind, llvm::ArrayRef<Condition *> operands);
  /// Adds a merge, whose operands the caller fills in.
  Condition *merge(const Node &node);

  Condition *negate(Condition *a) { return make(Condition::Not, a); }
  Condition *both(Condition *a, Condition *b) {
    return make(Condition::And, {a, b});
  }
  Condition *either(Condition *a, Condition *b) {
    return make(Condition::Or, {a, b});
  }

  /// Finds the truth of every condition, assuming the best about loops, and
  /// simplifies those that stay dynamic.
  void solve();

  /// Where new conditions are computed.
  Point point;

private:
  std::deque<Condition> all;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_CONDITIONS_H
