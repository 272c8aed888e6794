#ifndef PIPELINE_RUN_PASSES_SUPPORT_BUFFERS_H
#define PIPELINE_RUN_PASSES_SUPPORT_BUFFERS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace pipeline_run {

/// On a store of a memref, promises that the copy is not used once the memref
/// has gone out of scope. `differentiate` sets it, and `deallocate` reads it.
inline constexpr llvm::StringLiteral borrowedMark = "pipeline_run.borrowed";

/// Whether a buffer of `type` reveals enough to allocate another like it.
inline bool canAllocateLike(mlir::Type type) {
  auto buffer = llvm::dyn_cast<mlir::MemRefType>(type);
  return buffer && (buffer.isStrided() ||
                    buffer.getLayout().getAffineMap().getNumSymbols() == 0);
}

/// Whether `copy` is of ranked buffers, and upstream would lower it to a call
/// of its slow run-time library instead of a `memcpy`.
bool isStridedCopy(mlir::memref::CopyOp copy);

/// Allocates all that the strides and offset of `source` can reach, and lays
/// them over it. The allocation is the source of the result. Its elements are
/// those of `source`, unless another type is given.
mlir::memref::ReinterpretCastOp allocateStrided(mlir::OpBuilder &builder,
                                                mlir::Location loc,
                                                mlir::Value source,
                                                mlir::Type element = {});

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_BUFFERS_H
