#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_PLACEMENT_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_PLACEMENT_H

#include "passes/deallocate/analysis/BufferAnalysis.h"
#include "passes/deallocate/placement/Conditions.h"

namespace pipeline_run::deallocate {

/// Where one function is to free its buffers, and under which conditions.
struct Placement {
  /// A `memref.dealloc` to insert. Most have a condition that is constant, and
  /// those for which it is false are to be skipped.
  struct Free {
    Root *root;
    InsertionPoint point;
    Condition *when;
  };
  /// A free under manual deallocation that is already in the program. It is
  /// wrong if it gets a buffer that this pass frees too.
  struct ManualFree {
    Root *root;
    mlir::Operation *op;
    InsertionPoint point;
    Condition *isWrong;
  };
  /// An escape, which is a leak if the function owns the buffer.
  struct Leak {
    Escape escape;
    Condition *when;
  };
  /// The state at one return. Entries for what is not a buffer are null.
  struct Exit {
    mlir::Operation *op;
    /// By result: whether the function owns it.
    llvm::SmallVector<Condition *> owned;
    /// By result: whether it is owned, and no earlier result is that buffer.
    llvm::SmallVector<Condition *> unique;
    /// By argument: whether it has been freed.
    llvm::SmallVector<Condition *> freed;
  };

  Conditions conditions;
  std::vector<Free> frees;
  std::vector<ManualFree> manualFrees;
  std::vector<Leak> leaks;
  std::vector<Exit> exits;
  /// The effects of calling the function, if no result is copied.
  BufferEffects summary;
};

/// Decides on the frees of a function, without changing it. Where ownership
/// can't be tracked, it sets `untrackedAt` in the alias class.
std::unique_ptr<Placement> placeFrees(BufferAnalysis &analysis);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_PLACEMENT_H
