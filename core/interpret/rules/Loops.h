#ifndef PIPELINE_RUN_CORE_INTERPRET_RULES_LOOPS_H
#define PIPELINE_RUN_CORE_INTERPRET_RULES_LOOPS_H

// Iteration spaces, and the affine maps from them.

#include "core/interpret/Rules.h"

#include "mlir/IR/AffineMap.h"

namespace pipeline_run::interpret {

/// Calls `body` with the counters of a nest of loops, which it may overwrite.
void forEachPoint(const Evaluation &e, ArrayRef<int64_t> lower,
                  ArrayRef<int64_t> upper, ArrayRef<int64_t> steps,
                  function_ref<void(Data &)> body);

/// `inputs` are the `numDims` dimensions, and then the symbols.
int64_t evaluate(const Evaluation &e, mlir::AffineExpr expression,
                 unsigned numDims, ArrayRef<int64_t> inputs);
Indices evaluate(const Evaluation &e, mlir::AffineMap map,
                 ArrayRef<int64_t> inputs);

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_RULES_LOOPS_H
