#ifndef PIPELINE_RUN_PASSES_BATCH_BATCHING_H
#define PIPELINE_RUN_PASSES_BATCH_BATCHING_H

#include "passes/dialects/enzyme/EnzymeOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

// Batching, for other passes to use. New functions are private and go into the
// tables of `symbols`. Each failure comes with an error.

namespace pipeline_run::batch {

/// Adds the dialects that batching may create ops of, for the
/// `getDependentDialects` of a pass that calls the functions below.
void insertDependentDialects(mlir::DialectRegistry &registry);

/// Adds a function that computes `function` in each lane, with `sizes` before
/// the shape of each result and unshared argument. A size may be `kDynamic`.
/// `shared` has one bit per argument. Each `enzyme.batch` that `function`
/// reaches is replaced first.
mlir::FailureOr<mlir::func::FuncOp> createBatchedFunction(
    mlir::func::FuncOp function, llvm::ArrayRef<int64_t> sizes,
    const llvm::SmallBitVector &shared, mlir::SymbolTableCollection &symbols);

/// Replaces each `enzyme.batch` in `root`, and in the functions that those
/// reach. Ops with the same callee, sizes and sharing call the same function.
mlir::LogicalResult replaceBatchOps(mlir::Operation *root,
                                    mlir::SymbolTableCollection &symbols);

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_BATCHING_H
