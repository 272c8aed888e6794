#ifndef PIPELINE_RUN_CORE_INTERPRET_RULES_TRANSFERS_H
#define PIPELINE_RUN_CORE_INTERPRET_RULES_TRANSFERS_H

// Moves of several elements at once, which `affine` shares with other dialects.

#include "core/interpret/Evaluation.h"

namespace pipeline_run::interpret {

/// Sets the result to the vector at `indices` of `memref`.
void loadVector(const Evaluation &e, const View &memref,
                ArrayRef<int64_t> indices);
void storeVector(const Evaluation &e, const View &memref,
                 ArrayRef<int64_t> indices, const Datum &vector);

/// One end of a DMA transfer.
struct DMAEnd {
  const View &memref;
  Indices indices;
  unsigned memorySpace;
};

/// Copies `count` elements at once. If there is a `stride`, the end in the
/// slower memory has that many between the starts of chunks of `chunk`.
void runDMA(const Evaluation &e, const DMAEnd &from, const DMAEnd &to,
            mlir::Value count, mlir::Value stride, mlir::Value chunk);

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_RULES_TRANSFERS_H
