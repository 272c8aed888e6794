#ifndef PIPELINE_RUN_CORE_VALUES_LAYOUT_H
#define PIPELINE_RUN_CORE_VALUES_LAYOUT_H

#include "mlir/IR/BuiltinTypes.h"

namespace pipeline_run {

/// Where a memref's elements lie, counted from its aligned pointer.
struct Layout {
  /// How many elements a buffer for `shape` needs before that pointer, which
  /// negative strides reach, and from it on.
  std::pair<uint64_t, uint64_t> getExtent(llvm::ArrayRef<int64_t> shape) const;

  int64_t offset = 0;
  llvm::SmallVector<int64_t> strides;
};

/// Keeps what `type` fixes, and puts each dynamic stride beyond the others, so
/// that no two elements overlap. Without a strided layout it is row-major.
Layout chooseLayout(mlir::ShapedType type, llvm::ArrayRef<int64_t> shape);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_VALUES_LAYOUT_H
