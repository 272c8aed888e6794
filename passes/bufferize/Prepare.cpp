#include "passes/bufferize/Prepare.h"

#include "passes/bufferize/Tensors.h"
#include "passes/simplify/Slices.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run::bufferize {

static OpFoldResult add(OpBuilder &builder, Location loc, OpFoldResult lhs,
                        OpFoldResult rhs) {
  return getAsOpFoldResult(builder.createOrFold<arith::AddIOp>(
      loc, getValueOrCreateConstantIndexOp(builder, loc, lhs),
      getValueOrCreateConstantIndexOp(builder, loc, rhs)));
}

/// Those of `sizes` that `type` leaves open.
static SmallVector<Value> getDynamicSizes(OpBuilder &builder, Location loc,
                                          RankedTensorType type,
                                          ArrayRef<OpFoldResult> sizes) {
  SmallVector<Value> dynamic;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (type.isDynamicDim(dim))
      dynamic.push_back(getValueOrCreateConstantIndexOp(builder, loc, size));
  return dynamic;
}

/// `whole` with `part` at `offsets`. The verifier rejects an insertion whose
/// offset is the size of `whole`, as that of an empty part may be.
static Value insertAt(OpBuilder &builder, Location loc, Value part, Value whole,
                      ArrayRef<OpFoldResult> offsets) {
  ArrayRef<int64_t> shape = cast<ShapedType>(whole.getType()).getShape();
  for (auto [offset, size] : llvm::zip_equal(offsets, shape))
    if (getConstantIntValue(offset) == size)
      return whole;
  if (llvm::is_contained(cast<ShapedType>(part.getType()).getShape(), 0))
    return whole;
  return tensor::InsertSliceOp::create(
      builder, loc, part, whole, offsets,
      tensor::getMixedSizes(builder, loc, part),
      SmallVector<OpFoldResult>(shape.size(), builder.getIndexAttr(1)));
}

/// concat %a, %b   =>   insert %b into (insert %a into empty)
static void restate(tensor::ConcatOp concat, RewriterBase &rewriter) {
  Location loc = concat.getLoc();
  uint64_t dim = concat.getDim();
  SmallVector<OpFoldResult> starts{rewriter.getIndexAttr(0)};
  for (Value part : concat.getInputs())
    starts.push_back(add(rewriter, loc, starts.back(),
                         tensor::getMixedSize(rewriter, loc, part, dim)));
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(rewriter, loc, concat.getInputs().front());
  sizes[dim] = starts.back();

  Value whole = tensor::EmptyOp::create(
      rewriter, loc, concat.getType(),
      getDynamicSizes(rewriter, loc, concat.getType(), sizes));
  SmallVector<OpFoldResult> offsets(sizes.size(), starts.front());
  for (auto [part, start] : llvm::zip(concat.getInputs(), starts)) {
    offsets[dim] = start;
    whole = insertAt(rewriter, loc, part, whole, offsets);
  }
  rewriter.replaceOp(concat, whole);
}

/// pad %a { body }   =>   insert %a into (generate { body })
static void restate(tensor::PadOp pad, RewriterBase &rewriter) {
  Location loc = pad.getLoc();
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(rewriter, loc, pad.getSource());
  for (auto [size, low, high] :
       llvm::zip_equal(sizes, pad.getMixedLowPad(), pad.getMixedHighPad()))
    size = add(rewriter, loc, add(rewriter, loc, size, low), high);
  auto padding = tensor::GenerateOp::create(
      rewriter, loc, pad.getResultType(),
      getDynamicSizes(rewriter, loc, pad.getResultType(), sizes));
  padding.getBody().takeBody(pad.getRegion());
  rewriter.replaceOp(pad, insertAt(rewriter, loc, pad.getSource(), padding,
                                   pad.getMixedLowPad()));
}

static void restate(ub::PoisonOp poison, RewriterBase &rewriter) {
  auto type = dyn_cast<RankedTensorType>(poison.getType());
  if (!type)
    return;
  SmallVector<OpFoldResult> zeros(type.getRank(), rewriter.getIndexAttr(0));
  rewriter.replaceOpWithNewOp<tensor::EmptyOp>(
      poison, type, getDynamicSizes(rewriter, poison.getLoc(), type, zeros));
}

/// All iterations will share one buffer for each output, so an iteration may
/// read there only the slice that it replaces itself. Any other use gets the
/// initial tensor, which no iteration changes.
static void restate(scf::ForallOp loop, RewriterBase &rewriter) {
  for (auto [shared, init] :
       llvm::zip_equal(loop.getRegionOutArgs(), loop.getOutputs())) {
    SmallVector<Operation *> insertions = loop.getCombiningOps(shared);
    rewriter.replaceUsesWithIf(shared, init, [&](OpOperand &use) {
      Operation *user = use.getOwner();
      if (auto insertion = dyn_cast<tensor::ParallelInsertSliceOp>(user))
        return &use != &insertion.getDestMutable();
      return !isa<tensor::ExtractSliceOp>(user) ||
             llvm::none_of(insertions, [&](Operation *insertion) {
               return haveSameBounds(user, insertion);
             });
    });
  }
}

/// Makes masks operands, as no copy may stand in the region of a `vector.mask`.
static void unwrapMaskedOps(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  walkAndApplyPatterns(root, std::move(patterns));
}

void prepare(Operation *root) {
  IRRewriter rewriter(root->getContext());
  bool hasMasks = false;
  root->walk([&](Operation *op) {
    hasMasks |= isa<vector::MaskOp>(op);
    rewriter.setInsertionPoint(op);
    llvm::TypeSwitch<Operation *>(op)
        .Case<scf::ForallOp, tensor::ConcatOp, tensor::PadOp, ub::PoisonOp>(
            [&](auto known) { restate(known, rewriter); });
  });
  if (hasMasks)
    unwrapMaskedOps(root);
  disambiguateSlices(root);
}

} // namespace pipeline_run::bufferize
