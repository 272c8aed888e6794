#include "core/values/Layout.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run {

std::pair<uint64_t, uint64_t> Layout::getExtent(ArrayRef<int64_t> shape) const {
  if (llvm::is_contained(shape, 0))
    return {0, 0};
  uint64_t below = std::max<int64_t>(-offset, 0);
  uint64_t above = std::max<int64_t>(offset, 0) + 1;
  for (auto [size, stride] : llvm::zip(shape, strides)) {
    uint64_t &side = stride < 0 ? below : above;
    side =
        llvm::SaturatingMultiplyAdd<uint64_t>(size - 1, std::abs(stride), side);
  }
  return {below, above};
}

Layout chooseLayout(ShapedType type, ArrayRef<int64_t> shape) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || memref.getLayout().isIdentity() || !memref.isStrided())
    return {0, computeStrides(shape)};

  auto [strides, offset] = memref.getStridesAndOffset();
  int64_t extent = 1;
  for (auto [size, stride] : llvm::zip(shape, strides))
    if (ShapedType::isStatic(stride) && size > 0)
      extent += (size - 1) * std::abs(stride);
  for (size_t i = shape.size(); i-- > 0;) {
    if (ShapedType::isStatic(strides[i]))
      continue;
    strides[i] = extent;
    extent *= shape[i];
  }
  return {ShapedType::isStatic(offset) ? offset : 0, strides};
}

} // namespace pipeline_run
