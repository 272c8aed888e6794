// Where control goes, and which values it takes along. Branches and structured
// control flow look alike here: an edge forwards operands to inputs.
//
//   %r = scf.for ... iter_args(%x = %init) {     scf.for:   %init -> %x
//     scf.yield %next                            scf.for:   %init -> %r
//   }                                            scf.yield: %next -> %x
//                                                scf.yield: %next -> %r

#ifndef PIPELINE_RUN_PASSES_ANALYSIS_CONTROLFLOW_H
#define PIPELINE_RUN_PASSES_ANALYSIS_CONTROLFLOW_H

#include "mlir/IR/Operation.h"

namespace pipeline_run {

/// Whether `op` runs at most one of its regions, and that one once: an `if`, a
/// switch or a plain scope.
bool runsOneRegionOnce(mlir::Operation *op);

/// Whether `op` is a loop whose iterations run one after another.
bool isSequentialLoop(mlir::Operation *op);

/// Whether `op` is a terminator that returns its operands from a function.
bool isReturn(mlir::Operation *op);

/// One way for control to leave an op.
struct ControlFlowEdge {
  /// The block that it enters. Null if it continues after an op with regions.
  mlir::Block *target;
  /// The operands that it takes along.
  mlir::OperandRange operands;
  /// What each of `operands` becomes: an argument of `target`, or else a result
  /// of the op with regions.
  mlir::ValueRange inputs;
};

/// The edges that leave a branch, that enter or skip the regions of an op, or
/// that leave the terminator of such a region. There are none for an op that
/// doesn't describe its control flow, nor for a return.
///
/// Constants remove no edge: every loop may run never, once or many times.
llvm::SmallVector<ControlFlowEdge, 2> getEdgesFrom(mlir::Operation *op);

/// The block arguments and results that edges forward `operand` to.
llvm::SmallVector<mlir::Value, 2> getForwardedInputs(mlir::OpOperand &operand);

/// The operands that edges forward to `input`, a block argument or a result.
llvm::SmallVector<mlir::OpOperand *, 2> getIncomingOperands(mlir::Value input);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_ANALYSIS_CONTROLFLOW_H
