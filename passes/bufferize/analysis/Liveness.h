#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_LIVENESS_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_LIVENESS_H

#include "passes/bufferize/analysis/Accesses.h"

#include "mlir/Analysis/Liveness.h"

namespace pipeline_run::bufferize {

/// Whether the regions of `op`, or some blocks in them, may run more than once
/// each time that `op` runs.
bool mayRepeatRegions(mlir::Operation *op);

/// Whether `tensor` is certain to hold nothing in particular, as a
/// `tensor.empty` does.
bool isUninitialized(mlir::Value tensor);

/// Tells whether the contents of a tensor are still needed after an op.
///
/// Ops are numbered in the order of the text. A use in a loop, of a tensor from
/// outside it, counts as being at the end of that loop.
class TensorLiveness {
public:
  TensorLiveness(mlir::Operation *unit, const Accesses &accesses);

  /// Whether a use of `tensor` may read it once `op` has begun, other than the
  /// operands of `op` itself and the uses for which `ignores` holds.
  bool isReadAfter(mlir::Value tensor, mlir::Operation *op,
                   llvm::function_ref<bool(mlir::OpOperand &)> ignores);

  /// Whether all uses of `tensor`, on any path, are over before `op` begins, or
  /// before it ends.
  bool isUnusedFrom(mlir::Value tensor, mlir::Operation *op) {
    return getUses(tensor).last < positions[op].begin;
  }
  bool isUnusedAfter(mlir::Value tensor, mlir::Operation *op) {
    return getUses(tensor).last <= positions[op].end;
  }

private:
  struct Span {
    unsigned begin, end;
  };
  struct Read {
    mlir::OpOperand *use;
    /// The user, or the outermost loop that repeats it.
    mlir::Operation *op;
    unsigned position;
  };
  struct Uses {
    /// The latest first.
    llvm::SmallVector<Read, 2> reads;
    unsigned last = 0;
  };

  void number(mlir::Operation *op, unsigned &next);
  const Uses &getUses(mlir::Value tensor);
  bool isLiveOut(mlir::Value tensor, mlir::Operation *op);

  mlir::Operation *unit;
  const Accesses &accesses;
  llvm::DenseMap<mlir::Operation *, Span> positions;
  llvm::DenseMap<mlir::Value, Uses> uses;
  /// Computed only for regions of several blocks.
  std::optional<mlir::Liveness> blockLiveness;
};

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_LIVENESS_H
