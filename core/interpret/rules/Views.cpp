#include "core/interpret/rules/Views.h"

using namespace mlir;

namespace pipeline_run::interpret {

View selectSlice(const Evaluation &e, const View &whole, ShapedType type) {
  auto op = cast<OffsetSizeAndStrideOpInterface>(e.getOp());
  ArrayRef<int64_t> fixed = op.getStaticSizes(), wanted = type.getShape();
  View part = e.slice(whole, e.indices(op.getStaticOffsets(), op.getOffsets()),
                      e.indices(fixed, op.getSizes()),
                      e.indices(op.getStaticStrides(), op.getStrides()));
  // Which of several unit dimensions is dropped changes no element.
  Indices kept;
  for (auto [i, size] : llvm::enumerate(fixed)) {
    size_t missing = wanted.size() - kept.size();
    if (size != 1 || missing == fixed.size() - i ||
        (missing && wanted[kept.size()] == 1))
      kept.push_back(static_cast<int64_t>(i));
  }
  return part.permute(kept);
}

View expandShape(const Evaluation &e, const View &view,
                 ArrayRef<ReassociationIndices> groups,
                 ArrayRef<int64_t> shape) {
  View expanded = view.reshape(shape);
  for (auto [group, size, stride] :
       llvm::zip(groups, view.sizes, view.strides)) {
    int64_t product = 1;
    for (int64_t dimension : llvm::reverse(group)) {
      expanded.strides[dimension] = stride * product;
      product *= shape[dimension];
    }
    if (product != size)
      e.undefined("the shape " + formatIndices(view.sizes) +
                  " does not expand to " + formatIndices(shape));
  }
  return expanded;
}

View collapseShape(const Evaluation &e, const View &view,
                   ArrayRef<ReassociationIndices> groups) {
  View collapsed = view.permute({});
  for (const ReassociationIndices &group : groups) {
    int64_t size = 1, stride = view.strides[group.back()];
    for (int64_t dimension : llvm::reverse(group)) {
      if (view.sizes[dimension] == 1)
        continue;
      if (size == 1)
        stride = view.strides[dimension];
      else if (view.strides[dimension] != size * stride &&
               view.getNumElements() != 0)
        e.undefined("collapse of dimensions that are not contiguous");
      size *= view.sizes[dimension];
    }
    collapsed.sizes.push_back(size);
    collapsed.strides.push_back(stride);
  }
  return collapsed;
}

View reshape(const Evaluation &e, const View &view, const View &shape) {
  Indices sizes;
  for (int64_t i : llvm::seq(shape.sizes.front()))
    sizes.push_back(
        shape.element.toInteger(e.defined(e.load(shape, i).scalar, "a size"))
            .getSExtValue());
  View result = view.reshape(sizes);
  if (result.getNumElements() != view.getNumElements())
    e.undefined("reshape of " + formatIndices(view.sizes) + " to " +
                formatIndices(sizes));
  return result;
}

Datum getDimension(const Evaluation &e) {
  const View &view = e.view(e.operand(0));
  int64_t dimension = e.index(e.getOp()->getOperand(1));
  if (dimension < 0 || dimension >= view.getRank())
    e.undefined("out of bounds: dimension " + Twine(dimension) +
                " of the shape " + formatIndices(view.sizes));
  return Datum::ofIndex(view.sizes[dimension]);
}

} // namespace pipeline_run::interpret
