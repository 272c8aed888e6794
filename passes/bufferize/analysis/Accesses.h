#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_ACCESSES_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_ACCESSES_H

#include "passes/bufferize/analysis/Summaries.h"

namespace pipeline_run::bufferize {

/// What an op does with the buffer of a tensor operand.
struct Access {
  /// Whether the op, or any that it passes the buffer on to, needs its
  /// contents.
  bool reads = false;
  bool writes = false;
  /// The results and block arguments that may be in the same buffer.
  llvm::SmallVector<mlir::Value, 1> aliases;
};

/// The accesses of all the tensor operands in one function.
class Accesses {
public:
  /// Fails with an error at an op that has no form on buffers.
  mlir::LogicalResult analyze(mlir::Operation *unit, Summaries &summaries);

  const Access &of(mlir::OpOperand &operand) const {
    return accesses.at(&operand);
  }

  /// Whether anything needs the contents of `tensor`.
  bool isRead(mlir::Value tensor) const { return readTensors.contains(tensor); }

private:
  void propagateReads();

  llvm::DenseMap<mlir::OpOperand *, Access> accesses;
  llvm::DenseSet<mlir::Value> readTensors;
};

/// Whether `op` moves tensors along edges of control flow, and does nothing
/// else to them.
bool forwardsTensors(mlir::Operation *op);

/// Whether the result of `op` may be overwritten, if it has a buffer of its
/// own.
bool hasWritableResult(mlir::OpResult result);

/// Whether the owner of two operands reads each element of `input` just before
/// it writes the same element of `output`, so that they may be one buffer.
bool areAccessedInLockstep(mlir::OpOperand &input, mlir::OpOperand &output);

/// The loads, stores and the like that use `buffer` or a view of it. Nothing if
/// the buffer goes where its uses can't be followed.
std::optional<llvm::SmallVector<mlir::OpOperand *>>
getDirectAccesses(mlir::Value buffer);

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_ACCESSES_H
