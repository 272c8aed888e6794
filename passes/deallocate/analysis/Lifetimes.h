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

#include "passes/deallocate/analysis/Aliases.h"
#include "passes/deallocate/analysis/Uses.h"

#include "llvm/ADT/SparseBitVector.h"

namespace pipeline_run::deallocate {

/// The indices of some roots.
using RootSet = llvm::SparseBitVector<512>;

class Lifetimes {
public:
  Lifetimes(const FlowGraph &graph, const Roots &roots,
            llvm::ArrayRef<StatementUses> uses);

  /// The roots that are live on entry to `node`, apart from its inputs.
  /// Arguments are live until the function returns.
  const RootSet &liveInto(const Node &node) const { return liveIn[node.index]; }
  /// The roots that nothing needs after `statement`.
  llvm::ArrayRef<Root *> dyingAt(const Statement &statement) const {
    return deaths[statement.index];
  }
  const Aliases &aliasesInto(const Node &node) const {
    return aliasesIn[node.index];
  }

private:
  RootSet passedOn(const Node &node) const;
  RootSet liveAcrossEdges(const Node &node) const;
  void findLiveRanges(llvm::ArrayRef<StatementUses> uses);
  void findDeaths(llvm::ArrayRef<StatementUses> uses);
  void findAliases();
  Aliases follow(const Edge &edge, const Aliases &aliases) const;

  const FlowGraph &graph;
  const Roots &roots;
  std::vector<RootSet> liveIn;
  std::vector<llvm::SmallVector<Root *, 2>> deaths;
  std::vector<Aliases> aliasesIn;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_LIFETIMES_H
