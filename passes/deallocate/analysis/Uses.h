// Which roots each statement needs alive. These are its operands, and also the
// buffers that it may reach through a borrower: a value that points into a
// buffer without sharing its root.
//
//   %a = memref.alloc()
//   %b = "other.op"(%a)       %b may alias %a, so it borrows %a
//   use(%b)                   counts as a use of %a
//   memref.store %b, %box[]   %a escapes: it is never freed

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_USES_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_USES_H

#include "passes/deallocate/analysis/Roots.h"

#include "mlir/IR/Dominance.h"

namespace pipeline_run::deallocate {

/// A buffer passing out of sight, after which nothing may free it.
struct Escape {
  Root *root;
  /// The op at fault, and what it does, to complete "'OP' ...".
  mlir::Operation *op;
  llvm::StringRef reason;
};

/// A buffer that a statement lends to borrowers, all of which could be tracked.
struct Borrow {
  Root *root;
  /// The buffer lives to the end of its scope.
  bool pinned = false;
  /// The function's results that may point into the buffer.
  llvm::SmallVector<unsigned, 1> returnedAs;
};

struct StatementUses {
  llvm::SmallVector<Root *, 2> roots;
  /// Those that the statement frees or lets escape.
  llvm::SmallVector<Root *, 0> released;
  llvm::SmallVector<Escape, 0> escapes;
  llvm::SmallVector<Borrow, 0> borrows;
};

/// Returns an entry for each statement of `graph`. `copiesResults` says that
/// the function returns a copy in place of any buffer that it does not own.
std::vector<StatementUses> findUses(const FlowGraph &graph, const Roots &roots,
                                    mlir::DominanceInfo &dominance,
                                    bool copiesResults);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_USES_H
