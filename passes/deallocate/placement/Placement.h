#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_PLACEMENT_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_PLACEMENT_H

#include "passes/deallocate/analysis/Lifetimes.h"
#include "passes/deallocate/placement/Conditions.h"

// Decides what to free in one function, without changing it.
//
// The last root to refer to a buffer frees it. When a root dies, its buffer is
// freed if the function owns it and no live root is the same buffer. Ownership
// is a fact about the buffer: it travels with every memref, begins at the
// allocation, and ends when the input frees the buffer or lets it escape.

namespace pipeline_run::deallocate {

/// Who may call a function, and so what may change about it.
enum class Boundary {
  /// Only `func.call` ops in the module: it may gain results.
  Internal,
  /// Anyone, by name: its results are fresh, or all under manual deallocation.
  Exported,
  /// Anyone, through its address: its results are fresh.
  Indirect,
};

struct Plan {
  Plan(mlir::FunctionOpInterface function, Boundary boundary,
       const Declarations &declarations, FlowGraph::Describe describe);

  mlir::DominanceInfo dominance;
  FlowGraph graph;
  Roots roots;
  std::vector<StepUses> uses;
  Lifetimes lifetimes;
  std::optional<Conditions> conditions;

  struct Free {
    Root *root;
    Point point;
    Condition *when;
  };
  /// A free under manual deallocation, which must not get an owned buffer.
  struct ManualFree {
    Root *root;
    mlir::Operation *op;
    Point point;
    Condition *wrong;
  };
  struct Leak {
    Escape escape;
    Condition *when;
  };
  /// The state at one return, with null for what is not a buffer.
  struct Exit {
    mlir::Operation *op;
    /// By result: whether the function owns it, and whether it is also the
    /// first result to be that buffer.
    llvm::SmallVector<Condition *> owned, unique;
    /// By argument: whether it has been freed.
    llvm::SmallVector<Condition *> freed;
  };
  struct Decisions {
    std::vector<Free> frees;
    std::vector<ManualFree> manualFrees;
    std::vector<Leak> leaks;
    std::vector<Exit> exits;
    /// The effects of calling the function, were it returned from as written.
    Effects summary;
  } decisions;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_PLACEMENT_H
