#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ROOTS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ROOTS_H

#include "passes/deallocate/analysis/FlowGraph.h"

// Reduces the memrefs of a function to roots. A memref that always refers to
// the same buffer as an earlier one, such as a view or a loop-carried value
// that never changes, has the root of that one.

namespace pipeline_run::deallocate {

struct Root;

/// Roots that buffers flow between. Those of different webs never alias.
struct Web {
  llvm::SmallVector<Root *, 1> roots;
  /// An earlier run has dealt with it; see `settledMark`.
  bool settled = false;
  /// If set, an op across which its ownership cannot be tracked.
  mlir::Operation *lostAt = nullptr;
};

struct Root {
  unsigned index;
  mlir::Value value;
  /// The step that defines it.
  Step *step;
  Traits traits = 0;
  /// The roots whose buffer it may be.
  llvm::SmallVector<Root *, 2> sources;
  /// Whether it may also be a buffer that is none of theirs.
  bool introducesBuffer = true;
  /// Its position among the inputs of its node, if it is one.
  std::optional<unsigned> input;
  /// Its position among the function's arguments, if it is one.
  std::optional<unsigned> argument;
  Web *web = nullptr;

  mlir::Block *block() const { return step->next.block; }
  /// What its op says about it; null for a block argument or an input.
  const ResultEffect *effect() const;
};

class Roots {
public:
  explicit Roots(const FlowGraph &graph);
  Roots(const Roots &) = delete;

  Root *of(mlir::Value buffer) const { return rootOf.lookup(buffer); }
  /// Whether `buffer` is a root itself.
  bool isRoot(mlir::Value buffer) const { return of(buffer)->value == buffer; }
  /// The traits of the root of `buffer`, and of the views in between.
  Traits traitsOf(mlir::Value buffer) const { return traits.lookup(buffer); }

  std::deque<Root> all;
  /// The roots that are arguments of the function.
  llvm::SmallVector<Root *> arguments;

private:
  bool resolve(const FlowGraph &graph, llvm::DenseSet<mlir::Value> &varying);
  Root *add(mlir::Value value, Step *step);
  Root *commonSource(const Node &node, unsigned input) const;
  bool propagateTraits(const FlowGraph &graph);
  void weave(const FlowGraph &graph);

  llvm::DenseMap<mlir::Value, Root *> rootOf;
  llvm::DenseMap<mlir::Value, Traits> traits;
  std::deque<Web> webs;
};

/// Calls `visit` with each buffer result of `step` and its effect.
void forEachResult(
    const Step &step,
    llvm::function_ref<void(mlir::Value, const ResultEffect &)> visit);

/// Calls `visit` with each buffer operand of `step` and the effect on it.
void forEachOperand(
    const Step &step,
    llvm::function_ref<void(mlir::OpOperand &, const OperandEffect &)> visit);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ROOTS_H
