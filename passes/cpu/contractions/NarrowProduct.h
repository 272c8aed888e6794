#ifndef PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_NARROWPRODUCT_H
#define PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_NARROWPRODUCT_H

#include "passes/cpu/contractions/ContractionKernel.h"

namespace pipeline_run::cpu {

/// Whether `product` has many rows, and a right operand so small that it fits
/// in a few vectors of `lanes`. That is what batching makes of a small layer.
bool isNarrow(const MatrixProduct &product, int64_t lanes);

/// Emits a loop over the rows of such a product, with all else unrolled. It
/// must span all the columns.
void emitNarrowProduct(Emitter &emitter, const Machine &machine,
                       const Arithmetic &arithmetic,
                       const MatrixProduct &product);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_NARROWPRODUCT_H
