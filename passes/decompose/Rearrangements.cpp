// The ops that only rearrange a tensor become a loop nest that looks up each
// element:
//
//   %r = linalg.unpack %tiles inner_tiles = [8] into %init
//   =>
//   %r = linalg.generic outs(%init) {
//     %i = linalg.index 0
//     yield tensor.extract %tiles[%i / 8, %i % 8]
//   }

#include "passes/decompose/Rearrangements.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run {

/// Replaces `op` with a tensor shaped like `destination`, each of whose
/// elements `element` computes from its indices.
static void replaceWithGather(
    Operation *op, Value destination, RewriterBase &rewriter,
    function_ref<Value(OpBuilder &, Location, SmallVector<Value>)> element) {
  unsigned rank = cast<ShapedType>(destination.getType()).getRank();
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, destination.getType(), ValueRange(), destination,
      rewriter.getMultiDimIdentityMap(rank),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &builder, Location loc, ValueRange) {
        SmallVector<Value> indices;
        for (unsigned dim = 0; dim < rank; ++dim)
          indices.push_back(linalg::IndexOp::create(builder, loc, dim));
        linalg::YieldOp::create(builder, loc, element(builder, loc, indices));
      });
}

void decompose(linalg::PackOp pack, RewriterBase &rewriter) {
  Value source = pack.getSource();
  SmallVector<Value> tiles = getValueOrCreateConstantIndexOp(
      rewriter, pack.getLoc(), pack.getMixedTiles());
  replaceWithGather(
      pack, pack.getDest(), rewriter,
      [&](OpBuilder &builder, Location loc,
          SmallVector<Value> indices) -> Value {
        SmallVector<Value> inner(indices.begin() + pack.getSourceRank(),
                                 indices.end());
        indices.truncate(pack.getSourceRank());
        if (!pack.getOuterDimsPerm().empty())
          applyPermutationToVector(
              indices, invertPermutationVector(pack.getOuterDimsPerm()));

        Value inBounds = arith::ConstantIntOp::create(builder, loc, 1, 1);
        for (auto [dim, tile, offset] :
             llvm::zip(pack.getInnerDimsPos(), tiles, inner)) {
          indices[dim] = arith::AddIOp::create(
              builder, loc,
              arith::MulIOp::create(builder, loc, indices[dim], tile), offset);
          if (!pack.getPaddingValue())
            continue;
          Value size = builder.createOrFold<tensor::DimOp>(loc, source, dim);
          inBounds = builder.createOrFold<arith::AndIOp>(
              loc,
              arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult,
                                    indices[dim], size),
              inBounds);
        }
        if (!pack.getPaddingValue())
          return tensor::ExtractOp::create(builder, loc, source, indices);
        return scf::IfOp::create(
                   builder, loc, inBounds,
                   [&](OpBuilder &then, Location) {
                     scf::YieldOp::create(
                         then, loc,
                         tensor::ExtractOp::create(then, loc, source, indices)
                             .getResult());
                   },
                   [&](OpBuilder &otherwise, Location) {
                     scf::YieldOp::create(otherwise, loc,
                                          pack.getPaddingValue());
                   })
            .getResult(0);
      });
}

void decompose(linalg::UnPackOp unpack, RewriterBase &rewriter) {
  SmallVector<Value> tiles = getValueOrCreateConstantIndexOp(
      rewriter, unpack.getLoc(), unpack.getMixedTiles());
  replaceWithGather(
      unpack, unpack.getDest(), rewriter,
      [&](OpBuilder &builder, Location loc,
          SmallVector<Value> indices) -> Value {
        SmallVector<Value> inner;
        for (auto [dim, tile] : llvm::zip(unpack.getInnerDimsPos(), tiles)) {
          inner.push_back(
              arith::RemUIOp::create(builder, loc, indices[dim], tile));
          indices[dim] =
              arith::DivUIOp::create(builder, loc, indices[dim], tile);
        }
        if (!unpack.getOuterDimsPerm().empty())
          applyPermutationToVector(indices, unpack.getOuterDimsPerm());
        indices.append(inner);
        return tensor::ExtractOp::create(builder, loc, unpack.getSource(),
                                         indices);
      });
}

/// The position in the `rank`-dimensional tensor of a gather or scatter that
/// belongs to the `element` of the gathered one. That has the batch dimensions
/// of `coordinates`, and then the others, with or without those in `dims`.
static SmallVector<Value> locate(OpBuilder &builder, Location loc,
                                 ValueRange element,
                                 TypedValue<RankedTensorType> coordinates,
                                 ArrayRef<int64_t> dims, int64_t rank) {
  int64_t batchRank = coordinates.getType().getRank() - 1;
  ValueRange rest = element.drop_front(batchRank);
  bool keepsDims = int64_t(rest.size()) == rank;
  SmallVector<Value> position;
  for (int64_t dim = 0; dim < rank; ++dim) {
    const int64_t *found = llvm::find(dims, dim);
    if (found == dims.end()) {
      position.push_back(rest.front());
    } else {
      SmallVector<Value> at(element.take_front(batchRank));
      at.push_back(
          arith::ConstantIndexOp::create(builder, loc, found - dims.begin()));
      position.push_back(getValueOrCreateCastToIndexLike(
          builder, loc, builder.getIndexType(),
          tensor::ExtractOp::create(builder, loc, coordinates, at)));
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
  Value empty =
      tensor::EmptyOp::create(rewriter, gather.getLoc(), sizes,
                              gather.getResultType().getElementType());
  replaceWithGather(gather, empty, rewriter,
                    [&](OpBuilder &builder, Location loc,
                        const SmallVector<Value> &element) -> Value {
                      return tensor::ExtractOp::create(
                          builder, loc, gather.getSource(),
                          locate(builder, loc, element, gather.getIndices(),
                                 gather.getGatherDims(), rank));
                    });
}

void decompose(tensor::ScatterOp scatter, RewriterBase &rewriter) {
  Location loc = scatter.getLoc();
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      rewriter, loc, tensor::getMixedSizes(rewriter, loc, scatter.getSource()));
  SmallVector<Value> zeros(sizes.size(),
                           arith::ConstantIndexOp::create(rewriter, loc, 0));
  SmallVector<Value> ones(sizes.size(),
                          arith::ConstantIndexOp::create(rewriter, loc, 1));
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loc, zeros, sizes, ones, scatter.getDest(),
      [&](OpBuilder &builder, Location, ValueRange element,
          ValueRange soFar) -> scf::ValueVector {
        Value value = tensor::ExtractOp::create(builder, loc,
                                                scatter.getSource(), element);
        return {tensor::InsertOp::create(
            builder, loc, value, soFar.front(),
            locate(builder, loc, element, scatter.getIndices(),
                   scatter.getScatterDims(), scatter.getDestType().getRank()))};
      });
  rewriter.replaceOp(scatter, nest.results);
}

} // namespace pipeline_run
