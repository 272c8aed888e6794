// The ops that only rearrange a tensor become insertions of slices, or a loop
// nest that looks up each element:
//
//   %r = linalg.unpack %tiles inner_tiles = [8] into %init
//   =>
//   %r = linalg.generic outs(%init) {
//     %i = linalg.index 0
//     yield tensor.extract %tiles[%i / 8, %i % 8]
//   }

#include "passes/decompose/Rearrangements.h"

#include "passes/support/GenericBuilder.h"
#include "passes/support/Index.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run {

void decompose(linalg::PackOp pack, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(pack.getLoc(), rewriter);
  Value source = pack.getSource(), padding = pack.getPaddingValue();
  Values tiles = asValues(b, pack.getMixedTiles());
  auto lookUp = [&](ImplicitLocOpBuilder &body, Values at) -> Value {
    Values inner(llvm::drop_begin(at, pack.getSourceRank()));
    at.truncate(pack.getSourceRank());
    if (!pack.getOuterDimsPerm().empty())
      applyPermutationToVector(
          at, invertPermutationVector(pack.getOuterDimsPerm()));
    for (auto [dim, tile, offset] :
         llvm::zip(pack.getInnerDimsPos(), tiles, inner))
      at[dim] = arith::AddIOp::create(
          body, arith::MulIOp::create(body, at[dim], tile), offset);
    if (!padding)
      return readElement(body, source, at);

    Value inBounds = arith::ConstantIntOp::create(body, 1, /*width=*/1);
    for (int64_t dim : pack.getInnerDimsPos()) {
      Value size = body.createOrFold<tensor::DimOp>(source, dim);
      inBounds = body.createOrFold<arith::AndIOp>(
          arith::CmpIOp::create(body, arith::CmpIPredicate::ult, at[dim], size),
          inBounds);
    }
    return createIf(body, inBounds, padding,
                    [&] { return Values{readElement(body, source, at)}; })[0];
  };
  rewriter.replaceOp(pack, tabulate(b, pack.getDest(), lookUp));
}

void decompose(linalg::UnPackOp unpack, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(unpack.getLoc(), rewriter);
  Values tiles = asValues(b, unpack.getMixedTiles());
  auto lookUp = [&](ImplicitLocOpBuilder &body, Values at) {
    Values inner;
    for (auto [dim, tile] : llvm::zip(unpack.getInnerDimsPos(), tiles)) {
      inner.push_back(arith::RemUIOp::create(body, at[dim], tile));
      at[dim] = arith::DivUIOp::create(body, at[dim], tile);
    }
    if (!unpack.getOuterDimsPerm().empty())
      applyPermutationToVector(at, unpack.getOuterDimsPerm());
    at.append(inner);
    return readElement(body, unpack.getSource(), at);
  };
  rewriter.replaceOp(unpack, tabulate(b, unpack.getDest(), lookUp));
}

/// `whole` with `part` at `offsets`. An empty part is left out, as the verifier
/// rejects an offset at the very end.
static Value insertAt(ImplicitLocOpBuilder &b, Value part, Value whole,
                      const Sizes &offsets) {
  for (auto [offset, size] :
       llvm::zip_equal(offsets, cast<ShapedType>(whole.getType()).getShape()))
    if (getConstantIntValue(offset) == size)
      return whole;
  if (llvm::is_contained(cast<ShapedType>(part.getType()).getShape(), 0))
    return whole;
  Slice slice(b, getSizes(b, part));
  slice.offsets = offsets;
  return insertSlice(b, part, whole, slice);
}

static OpFoldResult addSizes(ImplicitLocOpBuilder &b, OpFoldResult lhs,
                             OpFoldResult rhs) {
  return getAsOpFoldResult((Index(b, lhs) + Index(b, rhs)).materialize(b));
}

/// concat %a, %b   =>   insert %b into (insert %a into empty)
void decompose(tensor::ConcatOp concat, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(concat.getLoc(), rewriter);
  uint64_t dim = concat.getDim();
  Sizes starts = {b.getIndexAttr(0)};
  for (Value part : concat.getInputs())
    starts.push_back(addSizes(b, starts.back(), getSizes(b, part)[dim]));
  Sizes sizes = getSizes(b, concat.getInputs().front());
  sizes[dim] = starts.back();

  Value whole = tensor::EmptyOp::create(
      b, concat.getType(), getDynamicSizes(b, concat.getType(), sizes));
  Sizes offsets(sizes.size(), starts.front());
  for (auto [part, start] : llvm::zip(concat.getInputs(), starts)) {
    offsets[dim] = start;
    whole = insertAt(b, part, whole, offsets);
  }
  rewriter.replaceOp(concat, whole);
}

/// pad %a { body }   =>   insert %a into (generate { body }), or into a fill
void decompose(tensor::PadOp pad, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(pad.getLoc(), rewriter);
  Sizes sizes = getSizes(b, pad.getSource());
  for (auto [size, low, high] :
       llvm::zip_equal(sizes, pad.getMixedLowPad(), pad.getMixedHighPad()))
    size = addSizes(b, addSizes(b, size, low), high);
  Values dynamicSizes = getDynamicSizes(b, pad.getType(), sizes);
  Value padding;
  if (Value number = pad.getConstantPaddingValue();
      number && isMemoryEffectFree(pad)) {
    if (number.getParentRegion() == &pad.getRegion())
      number = b.clone(*number.getDefiningOp())->getResult(0);
    padding = fill(b, tensor::EmptyOp::create(b, pad.getType(), dynamicSizes),
                   number);
  } else {
    auto generate = tensor::GenerateOp::create(b, pad.getType(), dynamicSizes);
    generate.getBody().takeBody(pad.getRegion());
    padding = generate;
  }
  rewriter.replaceOp(
      pad, insertAt(b, pad.getSource(), padding, pad.getMixedLowPad()));
}

/// The position in the `rank`-dimensional tensor of a gather or scatter that
/// belongs to the `element` of the gathered one. That has the batch dimensions
/// of `coordinates`, and then the others, with or without those in `dims`.
static Values locate(ImplicitLocOpBuilder &b, ValueRange element,
                     TypedValue<RankedTensorType> coordinates,
                     ArrayRef<int64_t> dims, int64_t rank) {
  int64_t batchRank = coordinates.getType().getRank() - 1;
  ValueRange rest = element.drop_front(batchRank);
  bool keepsDims = int64_t(rest.size()) == rank;
  Values position;
  for (int64_t dim = 0; dim < rank; ++dim) {
    const int64_t *found = llvm::find(dims, dim);
    if (found == dims.end()) {
      position.push_back(rest.front());
    } else {
      Values at(element.take_front(batchRank));
      at.push_back(createIndex(b, found - dims.begin()));
      position.push_back(getValueOrCreateCastToIndexLike(
          b, b.getLoc(), b.getIndexType(), readElement(b, coordinates, at)));
    }
    rest = rest.drop_front(found == dims.end() || keepsDims);
  }
  return position;
}

void decompose(tensor::GatherOp gather, RewriterBase &rewriter) {
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(rewriter, gather.getLoc(), gather.getIndices());
  sizes.pop_back();
  int64_t rank = gather.getSourceType().getRank();
  bool keepsDims =
      gather.getResultType().getRank() == int64_t(sizes.size()) + rank;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (!llvm::is_contained(gather.getGatherDims(), dim))
      sizes.push_back(tensor::getMixedSize(rewriter, gather.getLoc(),
                                           gather.getSource(), dim));
    else if (keepsDims)
      sizes.push_back(rewriter.getIndexAttr(1));
  }
  ImplicitLocOpBuilder b(gather.getLoc(), rewriter);
  Value empty = tensor::EmptyOp::create(b, sizes, getElementTypeOrSelf(gather));
  auto lookUp = [&](ImplicitLocOpBuilder &body, const Values &at) {
    return readElement(
        body, gather.getSource(),
        locate(body, at, gather.getIndices(), gather.getGatherDims(), rank));
  };
  rewriter.replaceOp(gather, tabulate(b, empty, lookUp));
}

void decompose(tensor::ScatterOp scatter, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(scatter.getLoc(), rewriter);
  Value source = scatter.getSource();
  auto move = [&](const Values &at, Value soFar) {
    Value element = readElement(b, source, at);
    return writeElement(b, element, soFar,
                        locate(b, at, scatter.getIndices(),
                               scatter.getScatterDims(),
                               scatter.getDestType().getRank()));
  };
  rewriter.replaceOp(
      scatter, createLoopNest(b, getSizes(b, source), scatter.getDest(), move));
}

} // namespace pipeline_run
