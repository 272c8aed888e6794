// Spells out the offset, sizes and strides of each view of a memref.
//
//   %v = memref.subview %m[%i, 0] [4, 4] [2, 1]
//   =>
//   %offset, %sizes, %strides = memref.extract_strided_metadata %m
//   %v = memref.reinterpret_cast %m to offset: [%offset + %i * %strides#0],
//            sizes: [4, 4], strides: [2 * %strides#0, %strides#1]

#include "passes/lowering/Passes.h"
#include "passes/simplify/Slices.h"
#include "passes/support/Index.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_EXPANDVIEWSPASS
#include "passes/lowering/Passes.h.inc"

namespace {
struct ViewLayout {
  Index offset;
  SmallVector<Index> sizes, strides;
};
} // namespace

static SmallVector<Index> asIndices(ImplicitLocOpBuilder &b,
                                    ArrayRef<OpFoldResult> numbers) {
  return llvm::map_to_vector(
      numbers, [&](OpFoldResult number) { return Index(b, number); });
}

static ViewLayout getLayout(memref::SubViewOp op, const ViewLayout &source,
                            ImplicitLocOpBuilder &b) {
  ViewLayout view{source.offset};
  for (auto [start, stride] :
       llvm::zip_equal(op.getMixedOffsets(), source.strides))
    view.offset = view.offset + Index(b, start) * stride;
  Sizes sizes = op.getMixedSizes(), steps = op.getMixedStrides();
  for (unsigned dim : getKeptDimensions(op)) {
    view.sizes.emplace_back(b, sizes[dim]);
    view.strides.push_back(Index(b, steps[dim]) * source.strides[dim]);
  }
  return view;
}

static ViewLayout getLayout(memref::ExpandShapeOp op, const ViewLayout &source,
                            ImplicitLocOpBuilder &b) {
  ViewLayout view{source.offset,
                  asIndices(b, getMixedValues(op.getStaticOutputShape(),
                                              op.getOutputShape(), b))};
  view.strides.assign(view.sizes.size(), 1);
  for (auto [group, innermost] :
       llvm::zip_equal(op.getReassociationIndices(), source.strides)) {
    view.strides[group.back()] = innermost;
    for (int64_t dim = group.back(); dim > group.front(); --dim)
      view.strides[dim - 1] = view.strides[dim] * view.sizes[dim];
  }
  return view;
}

/// A group steps as its innermost dimension does, passing over those of size 1,
/// whose strides may be anything.
static ViewLayout getLayout(memref::CollapseShapeOp op,
                            const ViewLayout &source, ImplicitLocOpBuilder &b) {
  ViewLayout view{source.offset};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    Index size = source.sizes[group.front()],
          stride = source.strides[group.front()];
    for (int64_t dim : llvm::drop_begin(group)) {
      size = size * source.sizes[dim];
      Value extent = source.sizes[dim].materialize(b);
      Value isUnit = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                                   extent, createIndex(b, 1));
      Value outer = stride.materialize(b);
      stride = {b, b.createOrFold<arith::SelectOp>(
                       isUnit, outer, source.strides[dim].materialize(b))};
    }
    view.sizes.push_back(size);
    view.strides.push_back(stride);
  }
  return view;
}

template <typename ViewOp>
static void expand(ViewOp op) {
  Value source = op->getOperand(0);
  MemRefType type = op.getResult().getType();
  if (!cast<MemRefType>(source.getType()).isStrided() || !type.isStrided())
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto metadata = memref::ExtractStridedMetadataOp::create(b, source);
  ViewLayout view =
      getLayout(op,
                {Index(b, metadata.getConstifiedMixedOffset()),
                 asIndices(b, metadata.getConstifiedMixedSizes()),
                 asIndices(b, metadata.getConstifiedMixedStrides())},
                b);

  // Each number must be static just where it is so in the type.
  auto fit = [&](Index number, int64_t inType) {
    return ShapedType::isDynamic(inType) ? OpFoldResult(number.materialize(b))
                                         : b.getIndexAttr(inType);
  };
  auto [stridesInType, offsetInType] = type.getStridesAndOffset();
  Sizes sizes, strides;
  for (unsigned dim : llvm::seq(type.getRank())) {
    sizes.push_back(fit(view.sizes[dim], type.getDimSize(dim)));
    strides.push_back(fit(view.strides[dim], stridesInType[dim]));
  }
  op->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      b, type, source, fit(view.offset, offsetInType), sizes, strides));
  op.erase();
}

namespace {
struct ExpandViewsPass : impl::ExpandViewsPassBase<ExpandViewsPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      llvm::TypeSwitch<Operation *>(op)
          .Case<memref::CollapseShapeOp, memref::ExpandShapeOp,
                memref::SubViewOp>([](auto view) { expand(view); });
    });
  }
};
} // namespace

} // namespace pipeline_run
