#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_ALIASCLASSES_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_ALIASCLASSES_H

#include "passes/analysis/ControlFlow.h"
#include "passes/differentiate/FunctionTable.h"
#include "passes/differentiate/Types.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace pipeline_run::differentiate {

/// Whether `op` only derives a reference from others, reading no memory, so
/// that it can be repeated on their shadows at any time.
bool isRepeatableView(mlir::Operation *op);

/// Whether `op` is one of the `scf` loops and branches that have a rule.
bool isStructuredControlFlow(mlir::Operation *op);

/// The edges of such an op, or of the terminator of one of its regions.
llvm::SmallVector<ControlFlowEdge, 2> getStructuredEdges(mlir::Operation *op);

/// Sorts the references in a function into classes. References that may be
/// derived from one another, or stored in one another, share a class.
class AliasClasses {
public:
  AliasClasses(mlir::func::FuncOp function, FunctionTable &functions);

  /// The member that stands for the class of `value`, or `value` itself if it
  /// is no reference.
  mlir::Value leader(mlir::Value value) const;

  /// Whether references of this class pass through control flow, calls or
  /// memory, so that only running the program tells which buffer one names.
  bool escapes(mlir::Value reference) const {
    return escaping.contains(leader(reference));
  }

  /// Whether the function writes through a member of this class.
  bool isWritten(mlir::Value reference) const {
    return written.contains(leader(reference));
  }

  /// Puts `successor`, which is new, into the class of `reference`.
  void inherit(mlir::Value reference, mlir::Value successor) {
    join({reference, successor});
  }

  /// Whether `buffer` exists to the end of the function, and still holds then
  /// what it held when `reader` began. Frees outside of any region don't count,
  /// as they can be postponed.
  bool isUnchangedAfter(mlir::Value buffer, mlir::Operation *reader) const;

  /// Whether anything may write to `buffer` once `op` has ended.
  bool mayChangeAfter(mlir::Value buffer, mlir::Operation *op) const {
    return op->getBlock() != &entry ||
           lastWrites.lookup(overlapGroup(buffer)) > positions.lookup(op);
  }

private:
  void join(mlir::ValueRange values);
  void joinAliases(mlir::Operation *op);
  void findEscapesAndWrites(FunctionTable &functions);
  mlir::Value overlapGroup(mlir::Value buffer) const;

  mlir::Block &entry;
  llvm::EquivalenceClasses<mlir::Value> classes;
  llvm::DenseSet<mlir::Value> escaping, written;
  /// Classes with memory from elsewhere, any of which may overlap any other.
  llvm::DenseSet<mlir::Value> foreign;
  /// For each op, the position of its ancestor in the entry block.
  llvm::DenseMap<mlir::Operation *, unsigned> positions;
  /// The last such position at which each overlap group is written.
  llvm::DenseMap<mlir::Value, unsigned> lastWrites;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_ALIASCLASSES_H
