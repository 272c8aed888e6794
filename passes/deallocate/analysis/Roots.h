// Reduces the memrefs of a function to roots. A memref that always refers to
// the same buffer as an earlier one shares the root of that one. Any other is a
// root itself. All later phases think in roots, and a free is always of a root.
//
//   %a = memref.alloc()                        a root
//   %v = memref.subview %a                     has the root %a
//   %s = arith.select %c, %v, %arg             a root, with sources %a and %arg
//   %r = scf.for iter_args(%x = %s) {
//     scf.yield %x                             %x and %r have the root %s
//   }

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ROOTS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ROOTS_H

#include "passes/deallocate/analysis/FlowGraph.h"

namespace pipeline_run::deallocate {

struct Root;

/// Roots that are connected through their sources. Two roots of different
/// classes never alias, so each class can be handled, or given up, on its own.
struct AliasClass {
  llvm::SmallVector<Root *, 1> roots;
  /// An earlier run has dealt with it; see `settledMark`.
  bool settled = false;
  /// If set, an op across which ownership cannot be tracked, so that the
  /// buffers of the class are never freed.
  mlir::Operation *untrackedAt = nullptr;
};

struct Root {
  /// The position in `Roots::all`.
  unsigned index;
  mlir::Value value;
  /// The statement that defines it.
  const Statement *statement;
  Provenance provenance = 0;
  /// The roots whose buffer it may be. An input has one for each edge.
  llvm::SmallVector<Root *, 2> sources;
  /// Whether it may also be a buffer that is none of theirs.
  bool introducesBuffer = true;
  /// Its position among the inputs of its node, if it is one.
  std::optional<unsigned> input;
  /// Its position among the function's arguments, if it is one.
  std::optional<unsigned> argument;
  AliasClass *aliasClass = nullptr;

  mlir::Block *block() const { return statement->next.block; }
  /// What its op says about it; null for a block argument or an input.
  const ResultEffect *effect() const;
};

class Roots {
public:
  explicit Roots(const FlowGraph &graph);
  Roots(const Roots &) = delete;

  Root *of(mlir::Value buffer) const { return rootOf.lookup(buffer); }
  Root *at(unsigned index) const { return of(all[index].value); }
  /// Whether `buffer` is a root itself.
  bool isRoot(mlir::Value buffer) const { return of(buffer)->value == buffer; }
  /// The provenance of the root of `buffer`, with what views have added to it.
  Provenance provenanceOf(mlir::Value buffer) const {
    return provenance.lookup(buffer);
  }

  /// In the order of their statements.
  std::deque<Root> all;
  /// The roots that are arguments of the function.
  llvm::SmallVector<Root *> arguments;

private:
  bool resolve(const FlowGraph &graph, llvm::DenseSet<mlir::Value> &varying);
  Root *add(mlir::Value value, const Statement *statement);
  Root *commonSource(const Node &node, unsigned input) const;
  bool propagateProvenance(const FlowGraph &graph);
  void findSourcesAndClasses(const FlowGraph &graph);

  llvm::DenseMap<mlir::Value, Root *> rootOf;
  llvm::DenseMap<mlir::Value, Provenance> provenance;
  std::deque<AliasClass> aliasClasses;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ROOTS_H
