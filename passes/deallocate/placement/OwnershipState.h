// Who has to free which buffer, at one point of a function.
//
// Each live root has an ownership flag: a condition that holds if the function
// still has to free the root's buffer. Ownership is a fact about the buffer,
// not about one name for it. It begins at the allocation, and all roots for the
// same buffer have it alike, until the program frees the buffer or it escapes.
//
//   %a = memref.alloc()                owned(%a) = true
//   %b = arith.select %c, %a, %arg     owned(%b) = %c ? owned(%a) : false
//   memref.dealloc %b                  owned(%b) = false, owned(%a) = not %c

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_OWNERSHIPSTATE_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_OWNERSHIPSTATE_H

#include "passes/deallocate/analysis/Lifetimes.h"
#include "passes/deallocate/placement/Conditions.h"

namespace pipeline_run::deallocate {

class OwnershipState {
public:
  OwnershipState(const Roots &roots, Conditions &conditions)
      : roots(roots), conditions(conditions),
        flags(roots.all.size(), conditions.constant(Truth::Unreached)) {}

  /// The function never owns an argument. For one of those, the flag tells
  /// instead that it has not been freed, which the caller needs to know.
  Condition *&flagOf(Root *root) { return flags[root->index]; }

  /// Whether the function has to free the buffer of `root`.
  Condition *isOwned(Root *root);
  Condition *isSameBuffer(Root *a, Root *b);
  /// Whether `holder` refers to the buffer of `root`, given that it is owned.
  Condition *holds(Root *holder, Root *root);

  /// `root`, and the live roots that may be the same buffer.
  llvm::SmallVector<Root *> withAliases(Root *root) const;

  /// Starts to track `root`, the result of an op.
  void define(Root *root);
  /// Makes the flag of `root` false if `when` holds.
  void clearFlag(Root *root, Condition *when);
  /// Ends the ownership of the buffer of `root` if `when` holds, under all the
  /// names of that buffer.
  void release(Root *root, Condition *when);

  Aliases aliases;

private:
  Condition *isSelectOwned(Root *root, mlir::Value selector);
  Condition *isResultOwned(Root *root);

  const Roots &roots;
  Conditions &conditions;
  std::vector<Condition *> flags;
  /// For a select and one of its operands, whether it has chosen that operand.
  llvm::DenseMap<std::pair<Root *, Root *>, Condition *> selections;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_OWNERSHIPSTATE_H
