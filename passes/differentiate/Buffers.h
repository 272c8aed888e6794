#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_BUFFERS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_BUFFERS_H

#include "passes/differentiate/Types.h"
#include "passes/support/Arrays.h"

// Builders for the buffers that a derivative has to itself: shadows, tapes and
// copies. It frees them with `release`, so that no deallocation pass has to
// follow them through tapes.

namespace pipeline_run::differentiate {

/// Some value of `type`, for a path on which nobody reads it.
mlir::Value createPlaceholder(mlir::ImplicitLocOpBuilder &b, mlir::Type type);

/// Fills `array` with zeros, unless its elements are references.
mlir::Value clear(mlir::ImplicitLocOpBuilder &b, mlir::Value array);

/// Stores `value` to a tape. The tape only borrows a buffer: whoever made that
/// keeps it alive until the derivative returns, and frees it.
void record(mlir::ImplicitLocOpBuilder &b, mlir::Value value, mlir::Value tape,
            mlir::ValueRange at);

/// Overwrites `buffer` with the contents of `array`.
void copyInto(mlir::ImplicitLocOpBuilder &b, mlir::Value array,
              mlir::Value buffer);

/// A new buffer with the contents of `array`, to be given to `release`.
mlir::Value copyToBuffer(mlir::ImplicitLocOpBuilder &b, mlir::Value array);

/// A tensor that stays valid when `buffer` is overwritten or freed.
mlir::Value copyToTensor(mlir::ImplicitLocOpBuilder &b, mlir::Value buffer);

struct ZeroBuffer {
  mlir::Value view;
  /// What to give to `release`.
  mlir::Value allocation;
};
/// Zeros in the shape and layout of `buffer`, for which `canAllocateLike`
/// holds. They are of its element type, unless another is given.
ZeroBuffer createZeroBufferLike(mlir::ImplicitLocOpBuilder &b,
                                mlir::Value buffer, mlir::Type element = {});

/// Sums `tensor` over as many of its first axes as it takes to leave `type`,
/// which may be that of an element.
mlir::Value sumLeadingAxes(mlir::ImplicitLocOpBuilder &b, mlir::Value tensor,
                           mlir::Type type);

/// A conditional that passes a tensor on gives its buffer a second name. If the
/// adjoint keeps n such names alive, freeing them takes n² comparisons. So this
/// has every few conditionals of a row pass on a copy.
void shortenAliasChains(mlir::Block &function);

/// Upstream's canonicalization drops the mark of `markManual` when it folds a
/// size into the type of an allocation. This keeps it from doing so, by passing
/// the sizes through memory.
void protectManualAllocations(mlir::Block &function);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_BUFFERS_H
