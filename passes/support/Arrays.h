#ifndef PIPELINE_RUN_PASSES_SUPPORT_ARRAYS_H
#define PIPELINE_RUN_PASSES_SUPPORT_ARRAYS_H

#include "passes/support/Builders.h"

// Builders for arrays, which are ranked tensors and ranked memrefs. One that
// writes to an array returns the array with the outcome: a new tensor, or the
// same buffer.

namespace pipeline_run {

inline bool isArray(mlir::Type type) {
  return llvm::isa<mlir::RankedTensorType, mlir::MemRefType>(type);
}

enum class Storage { Tensor, Buffer };

inline Storage getStorage(mlir::Value array) {
  return llvm::isa<mlir::TensorType>(array.getType()) ? Storage::Tensor
                                                      : Storage::Buffer;
}

/// The sizes of an array, as attributes exactly where its type is static. Any
/// other value has none.
Sizes getSizes(mlir::ImplicitLocOpBuilder &b, mlir::Value value);

/// Those of `sizes` that `type` leaves dynamic.
Values getDynamicSizes(mlir::ImplicitLocOpBuilder &b, mlir::ShapedType type,
                       llvm::ArrayRef<mlir::OpFoldResult> sizes);

/// `rest` with `first` in front.
Sizes prepend(mlir::OpFoldResult first,
              llvm::ArrayRef<mlir::OpFoldResult> rest);

/// An array with undefined contents, which its creator gives to `release`.
mlir::Value createScratch(mlir::ImplicitLocOpBuilder &b, Storage storage,
                          llvm::ArrayRef<mlir::OpFoldResult> sizes,
                          mlir::Type element);
/// Frees `scratch` if it is a buffer.
void release(mlir::ImplicitLocOpBuilder &b, mlir::Value scratch);
/// Tells deallocation passes to leave an allocation or a free alone.
void markManual(mlir::Operation *op);

mlir::Value fill(mlir::ImplicitLocOpBuilder &b, mlir::Value array,
                 mlir::Value scalar);
/// The scalar that `tensor` was filled with, or null.
mlir::Value getFillValue(mlir::Value tensor);

/// A zero of `type`, which is not a memref. A tensor gets `sizes`.
mlir::Value createZeros(mlir::ImplicitLocOpBuilder &b, mlir::Type type,
                        llvm::ArrayRef<mlir::OpFoldResult> sizes);

mlir::Value castTensor(mlir::ImplicitLocOpBuilder &b, mlir::Value tensor,
                       mlir::Type type);

mlir::Value readElement(mlir::ImplicitLocOpBuilder &b, mlir::Value array,
                        mlir::ValueRange at);
mlir::Value writeElement(mlir::ImplicitLocOpBuilder &b, mlir::Value element,
                         mlir::Value array, mlir::ValueRange at);

/// A part of an array, as `tensor.extract_slice` describes it.
struct Slice {
  Slice(Sizes offsets, Sizes sizes, Sizes strides)
      : offsets(std::move(offsets)), sizes(std::move(sizes)),
        strides(std::move(strides)) {}
  /// The elements from the origin up to `sizes`.
  Slice(mlir::Builder &b, llvm::ArrayRef<mlir::OpFoldResult> sizes)
      : offsets(sizes.size(), b.getIndexAttr(0)), sizes(sizes),
        strides(sizes.size(), b.getIndexAttr(1)) {}
  explicit Slice(mlir::OffsetSizeAndStrideOpInterface op)
      : Slice(op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides()) {}

  /// Whether the two are sure to have no element in common.
  bool isDisjointFrom(const Slice &other) const;

  Sizes offsets, sizes, strides;
};

/// The part of `tensor` in `slice`, with `shape`, which may lack unit axes.
mlir::Value extractSlice(mlir::ImplicitLocOpBuilder &b, mlir::Value tensor,
                         Slice slice, llvm::ArrayRef<int64_t> shape);
mlir::Value insertSlice(mlir::ImplicitLocOpBuilder &b, mlir::Value part,
                        mlir::Value tensor, Slice slice);

// A row is what an array holds at one position of its first axis: an array of
// one rank less, or an element.

/// An array of `count` undefined rows, each of `rowType` and `rowSizes`.
mlir::Value createRows(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult count,
                       mlir::Type rowType,
                       llvm::ArrayRef<mlir::OpFoldResult> rowSizes);
Sizes getRowSizes(mlir::ImplicitLocOpBuilder &b, mlir::Value array);

Slice getRowSlice(mlir::Builder &b, mlir::Value position,
                  const Sizes &rowSizes);
/// The row of a buffer is a view, whose layout may differ from `rowType`'s.
mlir::Value readRow(mlir::ImplicitLocOpBuilder &b, mlir::Value array,
                    mlir::Value position, mlir::Type rowType);
mlir::Value writeRow(mlir::ImplicitLocOpBuilder &b, mlir::Value row,
                     mlir::Value array, mlir::Value position);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_ARRAYS_H
