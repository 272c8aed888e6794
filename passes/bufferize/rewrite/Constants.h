#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_CONSTANTS_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_CONSTANTS_H

#include "mlir/IR/Operation.h"

namespace pipeline_run::bufferize {

/// Moves each constant tensor into a `memref.global`. Equal constants share
/// one. Their names and order follow the text of the program.
void replaceConstantsWithGlobals(mlir::Operation *root);

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_REWRITE_CONSTANTS_H
