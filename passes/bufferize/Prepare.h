#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_PREPARE_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_PREPARE_H

namespace mlir {
class Operation;
} // namespace mlir

namespace pipeline_run::bufferize {

/// Restates the ops in `root` whose own bufferization would fail or go wrong.
/// The program keeps its meaning on tensors.
void prepare(mlir::Operation *root);

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_PREPARE_H
