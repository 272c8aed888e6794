#ifndef PIPELINE_RUN_PASSES_BATCH_REWRITE_LANELOOP_H
#define PIPELINE_RUN_PASSES_BATCH_REWRITE_LANELOOP_H

#include "passes/batch/rewrite/Lanes.h"

namespace pipeline_run::batch {

struct LaneInput {
  /// A batch, unless it has `laneType` itself and so is shared.
  mlir::Value value;
  mlir::Type laneType;
};

struct LaneOutput {
  mlir::Type laneType;
  /// Whether to assert, as the program runs, that all lanes have one shape.
  bool checkShape;
};

/// Builds a loop over `count` lanes, one after another. `body` builds a lane's
/// outputs from its inputs, as results of new ops, and may be called twice.
/// Returns the batches of the outputs.
Values createLaneLoop(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult count,
                      llvm::ArrayRef<LaneInput> inputs,
                      llvm::ArrayRef<LaneOutput> outputs,
                      mlir::SymbolTableCollection &symbols,
                      llvm::function_ref<Values(mlir::ValueRange)> body);

/// Asserts that the dynamic ones among `sizes` equal those of `expected`.
void assertEqualSizes(mlir::ImplicitLocOpBuilder &b,
                      llvm::ArrayRef<mlir::OpFoldResult> sizes,
                      llvm::ArrayRef<mlir::OpFoldResult> expected,
                      const llvm::Twine &message);

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_REWRITE_LANELOOP_H
