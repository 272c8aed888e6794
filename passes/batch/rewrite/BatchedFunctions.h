#ifndef PIPELINE_RUN_PASSES_BATCH_REWRITE_BATCHEDFUNCTIONS_H
#define PIPELINE_RUN_PASSES_BATCH_REWRITE_BATCHEDFUNCTIONS_H

#include "passes/batch/analysis/VariationAnalysis.h"
#include "passes/dialects/enzyme/EnzymeOps.h"

#include <deque>

namespace pipeline_run::batch {

/// Begins the error that says why `function` can't be batched.
mlir::InFlightDiagnostic emitCannotBatch(mlir::Location loc,
                                         mlir::func::FuncOp function);

/// Makes batched functions: one per original, sizes and sharing.
class BatchedFunctions {
public:
  explicit BatchedFunctions(mlir::SymbolTableCollection &symbols)
      : symbols(symbols), analysis(symbols) {}

  /// The function that a user asks for at `loc`. Its results are batched, but
  /// for `sharedResults`.
  mlir::FailureOr<mlir::func::FuncOp>
  request(mlir::Location loc, mlir::func::FuncOp original,
          llvm::ArrayRef<int64_t> sizes, const llvm::SmallBitVector &shared,
          const llvm::SmallBitVector &sharedResults);

  mlir::LogicalResult replaceAllIn(mlir::Operation *root);

  /// See `Batcher::getBatchedCallee`. The body is built later in the request.
  mlir::func::FuncOp getCallee(mlir::func::FuncOp original, int64_t laneCount,
                               const llvm::SmallBitVector &shared,
                               bool keepSharedResults);

  mlir::SymbolTableCollection &symbols;

private:
  /// A batched function that is declared, and waits for its body.
  struct Clone {
    mlir::func::FuncOp original;
    mlir::func::FuncOp batched;
    llvm::SmallVector<int64_t> sizes;
    /// Null if the clone calls the original in a loop.
    const FunctionVariations *variations;
  };

  mlir::LogicalResult replace(enzyme::BatchOp op);
  llvm::SmallVector<enzyme::BatchOp> findReachableOps(mlir::func::FuncOp from);
  mlir::FailureOr<bool> replaceReachableOps(mlir::func::FuncOp from);
  const FunctionVariations &analyze(mlir::func::FuncOp original,
                                    const llvm::SmallBitVector &shared);
  mlir::func::FuncOp declare(mlir::func::FuncOp original,
                             mlir::FunctionType type,
                             llvm::ArrayRef<int64_t> sizes,
                             const FunctionVariations *variations);
  mlir::LogicalResult define(Clone clone);

  VariationAnalysis analysis;
  /// By original and type. The sizes tell apart those without operands.
  std::map<std::tuple<mlir::Operation *, const void *, std::vector<int64_t>>,
           mlir::func::FuncOp>
      clones;
  std::deque<Clone> undefined;
  /// The ops whose replacement has begun, and those that are gone.
  llvm::DenseSet<mlir::Operation *> inProgress, replaced;
};

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_REWRITE_BATCHEDFUNCTIONS_H
