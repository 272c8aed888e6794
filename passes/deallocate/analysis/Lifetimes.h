// Where each root is live, and which live roots may be the same buffer. Passing
// a root along an edge is a use, so a buffer moves from one root to the next:
//
//   %a = memref.alloc()
//   %b = arith.select %c, %a, %arg     %b may alias %a and %arg
//   use(%a)                            %a dies; %b may still alias %arg
//   use(%b)                            %b dies
//
// Aliases are kept only among live roots. That keeps the analysis linear on a
// long chain of branches, each of which may pass on the buffer of the last.

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_LIFETIMES_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_LIFETIMES_H

#include "passes/deallocate/analysis/Uses.h"

namespace pipeline_run::deallocate {

/// The pairs of live roots that may be the same buffer, at one point.
class Aliases {
public:
  llvm::ArrayRef<Root *> of(const Root *root) const;
  bool mayAlias(Root *a, Root *b) const {
    return a == b || llvm::is_contained(of(a), b);
  }

  /// Returns whether the pair is new.
  bool link(Root *a, Root *b);
  /// Adds `root`, a result that may be any of its sources.
  void define(Root *root);
  void remove(Root *root);

private:
  friend class Lifetimes;
  llvm::SmallDenseMap<const Root *, llvm::SmallVector<Root *, 2>> partners;
};

class Lifetimes {
public:
  Lifetimes(const FlowGraph &graph, const Roots &roots,
            llvm::ArrayRef<StatementUses> uses);

  /// The roots that are live on entry to `node`, apart from its inputs.
  /// Arguments are live until the function returns.
  llvm::ArrayRef<Root *> liveInto(const Node &node) const {
    return liveIn[node.index];
  }
  /// The roots that nothing needs after `statement`.
  llvm::ArrayRef<Root *> dyingAt(const Statement &statement) const {
    return deaths[statement.index];
  }
  const Aliases &aliasesInto(const Node &node) const {
    return aliasesIn[node.index];
  }

private:
  llvm::SmallVector<Root *> passedOn(const Node &node) const;
  void findLiveRanges(llvm::ArrayRef<StatementUses> uses);
  void findDeaths(llvm::ArrayRef<StatementUses> uses);
  void findAliases();
  bool propagate(const Aliases &aliases, const Edge &edge);

  const FlowGraph &graph;
  const Roots &roots;
  std::vector<llvm::SmallVector<Root *, 2>> liveIn, deaths;
  std::vector<Aliases> aliasesIn;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_LIFETIMES_H
