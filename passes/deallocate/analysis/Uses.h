#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_USES_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_USES_H

#include "passes/deallocate/analysis/Roots.h"

#include "mlir/IR/Dominance.h"

// Which roots each step needs. Beyond its operands, these are the buffers that
// it may reach through a borrower: a pointer, or the result of an unknown op.

namespace pipeline_run::deallocate {

/// A buffer passing out of sight, after which nothing may free it.
struct Escape {
  Root *root;
  /// The op at fault, and what it does, to complete "'OP' ...".
  mlir::Operation *op;
  llvm::StringRef reason;
};

/// What outlasts a step that has lent a buffer.
struct Loan {
  Root *root;
  /// The buffer lives to the end of its scope.
  bool pinned = false;
  /// The function's results that may point into the buffer.
  llvm::SmallVector<unsigned, 1> returnedAs;
};

struct StepUses {
  llvm::SmallVector<Root *, 2> roots;
  /// Those that the step frees or lets escape.
  llvm::SmallVector<Root *, 0> released;
  llvm::SmallVector<Escape, 0> escapes;
  llvm::SmallVector<Loan, 0> loans;
};

/// Returns an entry for each step of `graph`.
/// `copiesResults` says that the function returns no buffer it does not own.
std::vector<StepUses> findUses(const FlowGraph &graph, const Roots &roots,
                               mlir::DominanceInfo &dominance,
                               bool copiesResults);

/// Whether `root` is defined before the step `later` on every path, so that a
/// loop through `later` cannot bring it the buffer of an earlier trip.
bool isDefinedBefore(const Root &root, const Step &later,
                     mlir::DominanceInfo &dominance);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_USES_H
