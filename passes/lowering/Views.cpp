// Spells out the offset, sizes and strides of each view of a memref.
//
//   %v = memref.subview %m[%i, 0] [4, 4] [2, 1]
//   =>
//   %offset, %sizes, %strides = memref.extract_strided_metadata %m
//   %v = memref.reinterpret_cast %m to offset: [%offset + %i * %strides#0],
//            sizes: [4, 4], strides: [2 * %strides#0, %strides#1]

#include "passes/lowering/Passes.h"
#include "passes/simplify/Slices.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_EXPANDVIEWSPASS
#include "passes/lowering/Passes.h.inc"

namespace {
struct Layout {
  OpFoldResult offset;
  SmallVector<OpFoldResult> sizes, strides;
};

/// Arithmetic on indices that emits no op where the result is constant.
struct IndexBuilder {
  Value materialize(OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(builder, loc, index);
  }
  template <typename Op>
  OpFoldResult apply(OpFoldResult lhs, OpFoldResult rhs) {
    return getAsOpFoldResult(
        builder.createOrFold<Op>(loc, materialize(lhs), materialize(rhs)));
  }
  OpFoldResult multiply(OpFoldResult lhs, OpFoldResult rhs) {
    return apply<arith::MulIOp>(lhs, rhs);
  }

  OpBuilder builder;
  Location loc;
};
} // namespace

static Layout getLayout(memref::SubViewOp op, const Layout &source,
                        IndexBuilder &b) {
  Layout view{source.offset};
  for (auto [start, stride] :
       llvm::zip_equal(op.getMixedOffsets(), source.strides))
    view.offset =
        b.apply<arith::AddIOp>(view.offset, b.multiply(start, stride));
  SmallVector<OpFoldResult> sizes = op.getMixedSizes(),
                            steps = op.getMixedStrides();
  for (unsigned dim : getKeptDimensions(op)) {
    view.sizes.push_back(sizes[dim]);
    view.strides.push_back(b.multiply(steps[dim], source.strides[dim]));
  }
  return view;
}

static Layout getLayout(memref::ExpandShapeOp op, const Layout &source,
                        IndexBuilder &b) {
  Layout view{source.offset, getMixedValues(op.getStaticOutputShape(),
                                            op.getOutputShape(), b.builder)};
  view.strides.assign(view.sizes.size(), b.builder.getIndexAttr(1));
  for (auto [group, innermost] :
       llvm::zip_equal(op.getReassociationIndices(), source.strides)) {
    view.strides[group.back()] = innermost;
    for (int64_t dim = group.back(); dim > group.front(); --dim)
      view.strides[dim - 1] = b.multiply(view.strides[dim], view.sizes[dim]);
  }
  return view;
}

/// A group steps as its innermost dimension does, passing over those of size 1,
/// whose strides may be anything.
static Layout getLayout(memref::CollapseShapeOp op, const Layout &source,
                        IndexBuilder &b) {
  Layout view{source.offset};
  OpFoldResult one = b.builder.getIndexAttr(1);
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    OpFoldResult size = source.sizes[group.front()],
                 stride = source.strides[group.front()];
    for (int64_t dim : llvm::drop_begin(group)) {
      size = b.multiply(size, source.sizes[dim]);
      Value isUnit = b.builder.createOrFold<arith::CmpIOp>(
          b.loc, arith::CmpIPredicate::eq, b.materialize(source.sizes[dim]),
          b.materialize(one));
      stride = b.builder.createOrFold<arith::SelectOp>(
          b.loc, isUnit, b.materialize(stride),
          b.materialize(source.strides[dim]));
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
  IndexBuilder b{OpBuilder(op), op.getLoc()};
  auto metadata =
      memref::ExtractStridedMetadataOp::create(b.builder, b.loc, source);
  Layout view = getLayout(op,
                          {metadata.getConstifiedMixedOffset(),
                           metadata.getConstifiedMixedSizes(),
                           metadata.getConstifiedMixedStrides()},
                          b);

  // Each number must be static just where it is so in the type.
  auto fit = [&](OpFoldResult &number, int64_t inType) {
    number = ShapedType::isDynamic(inType) ? OpFoldResult(b.materialize(number))
                                           : b.builder.getIndexAttr(inType);
  };
  auto [strides, offset] = type.getStridesAndOffset();
  fit(view.offset, offset);
  for (unsigned dim : llvm::seq(type.getRank())) {
    fit(view.sizes[dim], type.getDimSize(dim));
    fit(view.strides[dim], strides[dim]);
  }
  op->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      b.builder, b.loc, type, source, view.offset, view.sizes, view.strides));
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
