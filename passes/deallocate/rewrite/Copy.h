#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_COPY_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_COPY_H

#include "mlir/IR/Builders.h"

namespace pipeline_run::deallocate {

/// Makes a fresh copy of `source`, of the same type. If `settled`, the op that
/// copies gets `settledMark`. It avoids `bufferization.clone` where it can,
/// because canonicalization removes clones.
mlir::Value copyBuffer(mlir::OpBuilder &builder, mlir::Location loc,
                       mlir::Value source, bool settled = false);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_COPY_H
