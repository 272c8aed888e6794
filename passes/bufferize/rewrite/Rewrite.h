#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_REWRITE_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_REWRITE_H

#include "passes/analysis/Calls.h"
#include "passes/bufferize/analysis/Copies.h"

namespace pipeline_run::bufferize {

/// Makes each copy a `bufferization.alloc_tensor`.
mlir::LogicalResult insertCopies(const Copies &copies);

/// Gives `function` the type that it has on buffers, but leaves its body, which
/// is invalid until `rewriteBody`.
void rewriteSignature(mlir::FunctionOpInterface function);

/// Replaces each tensor in `unit` with the buffer that it names.
mlir::LogicalResult rewriteBody(mlir::Operation *unit,
                                const CallAnalysis &calls);

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_REWRITE_H
