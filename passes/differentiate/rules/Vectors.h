#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_VECTORS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_VECTORS_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace pipeline_run::differentiate {

/// The lanes of `value` in the shape of `like`. Either may be a scalar, which
/// has one lane.
mlir::Value reshapeLanes(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                         mlir::Type like);

/// A vector of `shape` whose `axes` are those of `value`, and which repeats it
/// along the others.
mlir::Value spreadLanes(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                        llvm::ArrayRef<int64_t> shape,
                        llvm::ArrayRef<int64_t> axes);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_VECTORS_H
