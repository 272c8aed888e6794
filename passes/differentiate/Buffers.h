#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_BUFFERS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_BUFFERS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

// Small pieces of IR that every rule needs. An "array" is a ranked tensor or a
// ranked memref.

namespace pipeline_run::differentiate {

using Emitter = mlir::ImplicitLocOpBuilder;
using Sizes = llvm::SmallVector<mlir::OpFoldResult>;

/// Whether `type` is a float, a complex float, or a container of either.
bool holdsFloats(mlir::Type type);

/// Whether values of `type` name memory. Types that are not known to be plain
/// values count, since they may be pointers.
bool isReference(mlir::Type type);
inline bool isReference(mlir::Value value) {
  return isReference(value.getType());
}

/// The number `value` as a scalar or vector of `type`.
mlir::Value constant(Emitter &b, mlir::Type type, double value);
mlir::Value indexConstant(Emitter &b, int64_t value);
mlir::Value asValue(Emitter &b, mlir::OpFoldResult index);

/// Some value of `type`, for a path on which nobody reads it.
mlir::Value placeholder(Emitter &b, mlir::Type type);

/// Attributes for the static sizes of an array and values for the dynamic ones;
/// nothing for a scalar or vector.
Sizes sizesOf(Emitter &b, mlir::Value value);

/// A zero of `type`, which is not a memref. A tensor gets `sizes`.
mlir::Value zeros(Emitter &b, mlir::Type type,
                  llvm::ArrayRef<mlir::OpFoldResult> sizes);

/// `lhs + rhs`, for scalars, vectors and tensors.
mlir::Value add(Emitter &b, mlir::Value lhs, mlir::Value rhs);

/// The scalar that `tensor` was filled with, or null.
mlir::Value splatOf(mlir::Value tensor);

mlir::Value castTensor(Emitter &b, mlir::Value tensor, mlir::Type type);

enum class Storage { Tensor, Buffer };

inline Storage storageOf(mlir::Value array) {
  return llvm::isa<mlir::TensorType>(array.getType()) ? Storage::Tensor
                                                      : Storage::Buffer;
}

/// An array with undefined contents. A buffer must be given to `release`.
mlir::Value newArray(Emitter &b, Storage storage,
                     llvm::ArrayRef<mlir::OpFoldResult> sizes,
                     mlir::Type element);

/// Marks an allocation as one that `release` frees, so that no deallocation
/// pass has to follow it through tapes.
void markManual(mlir::Operation *op);

/// Canonicalization drops that mark when it folds a size into the type of an
/// allocation. This keeps it from doing so, by passing the sizes through
/// memory.
void protectManualAllocations(mlir::Block &function);

/// Frees `array` if it is a buffer.
void release(Emitter &b, mlir::Value array);

/// Sets every element, and returns the array that holds the outcome.
mlir::Value fill(Emitter &b, mlir::Value array, mlir::Value scalar);
mlir::Value clear(Emitter &b, mlir::Value array);

mlir::Value readElement(Emitter &b, mlir::Value array, mlir::ValueRange at);

/// Stores `value` to a tape. A buffer is only lent to it: whoever made the
/// buffer keeps it alive until the derivative returns, and frees it.
void record(Emitter &b, mlir::Value value, mlir::Value tape,
            mlir::ValueRange at);

/// A new buffer with the contents of `array`, to be given to `release`.
mlir::Value copyToBuffer(Emitter &b, mlir::Value array);

/// A tensor that stays valid when `buffer` is overwritten or freed.
mlir::Value copyToTensor(Emitter &b, mlir::Value buffer);

/// Overwrites `buffer` with the contents of `array`.
void copyInto(Emitter &b, mlir::Value array, mlir::Value buffer);

/// Adds the elements of the buffer `terms` to those of the buffer `sums`.
void addInto(Emitter &b, mlir::Value terms, mlir::Value sums);

/// A buffer of zeros with the type and layout of another, for which
/// `canAllocateLike` holds.
struct ZeroBuffer {
  mlir::Value view;
  /// What to give to `release`.
  mlir::Value allocation;
};
ZeroBuffer zeroBufferLike(Emitter &b, mlir::Value buffer);

/// The slice of `array` at `position` of its first axis, without that axis.
mlir::Value readRow(Emitter &b, mlir::Value array, mlir::Value position);
mlir::Value writeRow(Emitter &b, mlir::Value row, mlir::Value tensor,
                     mlir::Value position);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_BUFFERS_H
