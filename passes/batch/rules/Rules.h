#ifndef PIPELINE_RUN_PASSES_BATCH_RULES_RULES_H
#define PIPELINE_RUN_PASSES_BATCH_RULES_RULES_H

#include "passes/batch/analysis/VariationAnalysis.h"
#include "passes/batch/rewrite/Lanes.h"

namespace pipeline_run::batch {

void registerCallRules(mlir::DialectRegistry &registry);
void registerControlFlowRules(mlir::DialectRegistry &registry);
void registerLinalgRules(mlir::DialectRegistry &registry);
void registerScalarRules(mlir::DialectRegistry &registry);
void registerTensorRules(mlir::DialectRegistry &registry);

/// Whether `op` and all that it holds compute scalars and have no effects. The
/// only things they may do with a tensor are `tensor.extract` and `tensor.dim`.
bool computesOnScalars(mlir::Operation *op);

/// Copies `op` with all its operands and results batched, and maps the results.
mlir::Operation *cloneBatched(mlir::Operation *op, Batcher &batcher);

/// Infers a `result` that is one of `choices`, and not the same one in all
/// lanes.
void inferChoice(mlir::Value result, mlir::ValueRange choices,
                 Variations &variations);

/// The sizes that `original` has in each lane.
Sizes lookupSizes(mlir::Value original, Batcher &batcher);

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_RULES_RULES_H
