#include "passes/simplify/Slices.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run {

ShapedType getSliceType(OffsetSizeAndStrideOpInterface slice) {
  bool inserts =
      isa<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(*slice);
  Value part = inserts ? slice->getOperand(0) : slice->getResult(0);
  return cast<ShapedType>(part.getType());
}

SmallVector<unsigned> getKeptDimensions(OffsetSizeAndStrideOpInterface slice) {
  ArrayRef<int64_t> shape = getSliceType(slice).getShape();
  SmallVector<unsigned> kept;
  for (auto [dim, size] : llvm::enumerate(slice.getStaticSizes()))
    if (kept.size() < shape.size() && size == shape[kept.size()])
      kept.push_back(dim);
  return kept;
}

bool isAmbiguousSlice(OffsetSizeAndStrideOpInterface slice) {
  ArrayRef<int64_t> shape = getSliceType(slice).getShape();
  return shape.size() < slice.getStaticSizes().size() &&
         llvm::is_contained(shape, 1);
}

namespace {
/// A tensor type without its dimensions of size 1.
struct Squeezed {
  explicit Squeezed(ShapedType original) {
    SmallVector<int64_t> shape;
    ReassociationIndices group;
    for (auto [dim, size] : llvm::enumerate(original.getShape())) {
      group.push_back(dim);
      if (size == 1)
        continue;
      shape.push_back(size);
      groups.push_back(std::exchange(group, {}));
    }
    if (!groups.empty())
      groups.back().append(group);
    type = cast<RankedTensorType>(original).clone(shape);
  }

  RankedTensorType type;
  /// The original dimensions that make up each of the remaining ones.
  SmallVector<ReassociationIndices> groups;
};
} // namespace

static void squeezeResult(tensor::ExtractSliceOp slice) {
  RankedTensorType type = slice.getType();
  Squeezed squeezed(type);
  SmallVector<OpFoldResult> allSizes = slice.getMixedSizes(), sizes;
  for (unsigned dim : getKeptDimensions(slice))
    sizes.push_back(allSizes[dim]);

  OpBuilder builder(slice.getContext());
  builder.setInsertionPointAfter(slice);
  slice.getResult().setType(squeezed.type);
  auto expanded = tensor::ExpandShapeOp::create(builder, slice.getLoc(), type,
                                                slice, squeezed.groups, sizes);
  slice.getResult().replaceAllUsesExcept(expanded, expanded);
}

static void squeezeSource(OffsetSizeAndStrideOpInterface insertion) {
  Squeezed squeezed(getSliceType(insertion));
  // Nothing but insertions may stand in the terminator of an scf.forall.
  OpBuilder builder(isa<tensor::ParallelInsertSliceOp>(*insertion)
                        ? insertion->getParentOp()
                        : insertion);
  insertion->setOperand(0, tensor::CollapseShapeOp::create(
                               builder, insertion.getLoc(), squeezed.type,
                               insertion->getOperand(0), squeezed.groups));
}

void disambiguateSlices(Operation *root) {
  root->walk([](OffsetSizeAndStrideOpInterface slice) {
    if (!isa<tensor::ExtractSliceOp, tensor::InsertSliceOp,
             tensor::ParallelInsertSliceOp>(*slice) ||
        !isAmbiguousSlice(slice))
      return;
    if (auto extraction = dyn_cast<tensor::ExtractSliceOp>(*slice))
      squeezeResult(extraction);
    else
      squeezeSource(slice);
  });
}

} // namespace pipeline_run
