#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_COPIES_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_COPIES_H

#include "mlir/IR/Operation.h"

namespace pipeline_run::bufferize {

/// What the analysis asks of the rewrite. Each list is in the order in which it
/// was decided, and may repeat an entry.
struct Copies {
  struct Operand {
    mlir::OpOperand *operand;
    /// If not, a new buffer of the same shape will do.
    bool needsContents;
  };

  /// Operands that get a copy just before their op.
  llvm::SmallVector<Operand> operands;
  /// Results that are copied as soon as they are made, for all their uses.
  llvm::SmallVector<mlir::Value> results;
  /// Each `dealloc_tensor` whose tensor may not have a buffer to itself.
  llvm::SmallVector<mlir::Operation *> unsafeDeallocations;
};

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_COPIES_H
