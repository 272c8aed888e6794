#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_INPLACE_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_INPLACE_H

#include "passes/analysis/Calls.h"
#include "passes/bufferize/analysis/Copies.h"

namespace pipeline_run::bufferize {

/// The copies that let every op in `module` overwrite the operands that it
/// updates. Fails with an error at an op that can't be bufferized.
mlir::FailureOr<Copies> decideCopies(mlir::Operation *module,
                                     const CallAnalysis &calls);

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_INPLACE_H
