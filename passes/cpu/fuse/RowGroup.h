// Ops on tensors that can run a few rows at a time, each before the next op has
// seen the other rows. A "row" is one position along whatever axis they share:
// a token, an image of a batch, a head of attention.

#ifndef PIPELINE_RUN_PASSES_CPU_FUSE_ROWGROUP_H
#define PIPELINE_RUN_PASSES_CPU_FUSE_ROWGROUP_H

#include "passes/cpu/Transforms.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace pipeline_run::cpu {

struct RowGroup {
  /// For a tensor, the axis of the rows. It has none if every row needs all of
  /// it, as with weights, or adds to all of it, as with their gradient.
  using RowAxis = std::optional<unsigned>;

  /// A structured op, a reshape or a slice.
  struct Member {
    mlir::Operation *op;
    /// The loop of a structured op that runs over the rows.
    unsigned loop = 0;
    llvm::SmallVector<RowAxis, 4> operands, results;
  };

  /// Gathers the ops after `first` that follow its outermost axis. Contractions
  /// with weights, which each block has to pack anew, join if `takesWeights`.
  static std::optional<RowGroup> grow(mlir::linalg::LinalgOp first,
                                      bool takesWeights, size_t mostMembers);

  /// How many rows to take at a time, or nothing if it is faster to leave the
  /// ops as they are.
  std::optional<int64_t> chooseBlock(const Machine &machine) const;

  /// Replaces the members with a loop over blocks of that many rows.
  void emitLoop(int64_t block) const;

  /// The number of rows, which may be dynamic.
  int64_t rows = 0;
  /// In the order of their block.
  llvm::SmallVector<Member, 0> members;
  /// The ops among the members that need all rows of one, and so must follow.
  llvm::SmallVector<mlir::Operation *> deferred;
  /// The members' results that have rows.
  llvm::DenseMap<mlir::Value, unsigned> axes;
  /// The members' results that the loop has to put together, for other ops.
  llvm::SetVector<mlir::Value> escaping;
};

/// Whether `tensor` is only empty or filled, so that a block can have its own.
bool isBlank(mlir::Value tensor);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_FUSE_ROWGROUP_H
