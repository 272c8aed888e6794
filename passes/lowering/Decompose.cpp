// Simpler forms of the ops that upstream has no pass to lower. Those that only
// rearrange a tensor become a loop nest that looks up each element:
//
//   %r = linalg.unpack %tiles inner_tiles = [8] into %init
//   =>
//   %r = linalg.generic outs(%init) {
//     %i = linalg.index 0
//     yield tensor.extract %tiles[%i / 8, %i % 8]
//   }

#include "passes/lowering/Decompose.h"

#include "passes/lowering/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run {
#define GEN_PASS_DEF_DECOMPOSECOMPOSITEOPSPASS
#include "passes/lowering/Passes.h.inc"

/// `tensor` with the static sizes of `model`.
static Value castToShapeOf(Type model, Value tensor, OpBuilder &builder) {
  Type type = cast<TensorType>(model).clone(getElementTypeOrSelf(tensor));
  if (type == tensor.getType())
    return tensor;
  return tensor::CastOp::create(builder, tensor.getLoc(), type, tensor);
}

static void decompose(linalg::SoftmaxOp softmax, RewriterBase &rewriter) {
  Location loc = softmax.getLoc();
  // Upstream decomposes only the form on tensors.
  if (softmax->getNumResults() == 0) {
    Type type =
        memref::getTensorTypeFromMemRefType(softmax.getInput().getType());
    Value input = bufferization::ToTensorOp::create(
        rewriter, loc, type, softmax.getInput(), /*restrict=*/true,
        /*writable=*/false);
    Value empty = tensor::EmptyOp::create(
        rewriter, loc, tensor::getMixedSizes(rewriter, loc, input),
        getElementTypeOrSelf(type));
    auto onTensors = linalg::SoftmaxOp::create(rewriter, loc, type, input,
                                               empty, softmax.getDimension());
    bufferization::MaterializeInDestinationOp::create(
        rewriter, loc, Type(), onTensors->getResult(0), softmax.getOutput(),
        /*restrict=*/false, /*writable=*/true);
    rewriter.eraseOp(softmax);
    softmax = onTensors;
  }
  // It also takes the input's type for the result's.
  softmax.getInputMutable().set(castToShapeOf(softmax.getOutput().getType(),
                                              softmax.getInput(), rewriter));
  if (auto results = softmax.decomposeOperation(rewriter); succeeded(results))
    rewriter.replaceOp(softmax, *results);
}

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

static void decompose(linalg::UnPackOp unpack, RewriterBase &rewriter) {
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

/// Replaces `cast`, which keeps the bits of each element of a tensor, with a
/// loop nest. Signedness is known to no arithmetic, and ends with the LLVM
/// dialect.
static void castEachElement(Operation *cast, RewriterBase &rewriter) {
  Location loc = cast->getLoc();
  Value source = cast->getOperand(0);
  auto from = dyn_cast<RankedTensorType>(source.getType());
  auto to = dyn_cast<RankedTensorType>(cast->getResult(0).getType());
  if (!from || !to || failed(verifyCompatibleShape(from, to)))
    return;
  source = castToShapeOf(to, source, rewriter);
  Value empty = tensor::EmptyOp::create(
      rewriter, loc, tensor::getMixedSizes(rewriter, loc, source),
      to.getElementType());
  rewriter.replaceOpWithNewOp<linalg::MapOp>(
      cast, source, empty,
      [&](OpBuilder &builder, Location, ValueRange elements) {
        Value element = elements.front();
        auto changeSign = [&](Type type) {
          if (type != element.getType())
            element =
                UnrealizedConversionCastOp::create(builder, loc, type, element)
                    .getResult(0);
        };
        auto withoutSign = [&](Type type) -> Type {
          return type.isInteger()
                     ? builder.getIntegerType(type.getIntOrFloatBitWidth())
                     : type;
        };
        changeSign(withoutSign(from.getElementType()));
        if (Type bits = withoutSign(to.getElementType());
            bits != element.getType())
          element = arith::BitcastOp::create(builder, loc, bits, element);
        changeSign(to.getElementType());
        linalg::YieldOp::create(builder, loc, element);
      });
}

static void decompose(tensor::BitcastOp bitcast, RewriterBase &rewriter) {
  auto isSignless = [](Type type) {
    return getElementTypeOrSelf(type).isSignlessIntOrFloat();
  };
  if (!isSignless(bitcast.getSource().getType()) ||
      !isSignless(bitcast.getType()))
    return castEachElement(bitcast, rewriter);
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(
      bitcast, bitcast.getType(),
      castToShapeOf(bitcast.getType(), bitcast.getSource(), rewriter));
}

/// The lowering of TOSA leaves such casts around ops on unsigned integers.
static void decompose(UnrealizedConversionCastOp cast, RewriterBase &rewriter) {
  if (cast.getNumOperands() != 1 || cast.getNumResults() != 1)
    return;
  auto from = dyn_cast<IntegerType>(getElementTypeOrSelf(cast.getOperand(0)));
  if (from &&
      getElementTypeOrSelf(cast.getResult(0)).isInteger(from.getWidth()))
    castEachElement(cast, rewriter);
}

/// Upstream's expansion swaps the bounds, and always gives the upper one.
static void decompose(math::ClampFOp clamp, RewriterBase &rewriter) {
  Value raised = arith::MaximumFOp::create(rewriter, clamp.getLoc(),
                                           clamp.getValue(), clamp.getMin());
  rewriter.replaceOpWithNewOp<arith::MinimumFOp>(clamp, raised, clamp.getMax());
}

/// Compares `|x|` with the `bound` of its format, such as its largest number.
static Value compareMagnitude(OpBuilder &builder, Location loc, Value x,
                              arith::CmpFPredicate predicate,
                              APFloat (*bound)(const llvm::fltSemantics &,
                                               bool)) {
  auto format = cast<FloatType>(getElementTypeOrSelf(x));
  Value magnitude = math::AbsFOp::create(builder, loc, x);
  return arith::CmpFOp::create(
      builder, loc, predicate, magnitude,
      createScalarOrSplatConstant(
          builder, loc, x.getType(),
          bound(format.getFloatSemantics(), /*Negative=*/false)));
}

/// Some formats have no infinity to compare with.
static void decompose(math::IsInfOp test, RewriterBase &rewriter) {
  rewriter.replaceOp(
      test, compareMagnitude(rewriter, test.getLoc(), test.getOperand(),
                             arith::CmpFPredicate::OGT, APFloat::getLargest));
}

static void decompose(math::IsNormalOp test, RewriterBase &rewriter) {
  Value above = compareMagnitude(rewriter, test.getLoc(), test.getOperand(),
                                 arith::CmpFPredicate::OGE,
                                 APFloat::getSmallestNormalized);
  Value below =
      compareMagnitude(rewriter, test.getLoc(), test.getOperand(),
                       arith::CmpFPredicate::OLE, APFloat::getLargest);
  rewriter.replaceOpWithNewOp<arith::AndIOp>(test, above, below);
}

namespace {
struct DecomposeCompositeOpsPass
    : impl::DecomposeCompositeOpsPassBase<DecomposeCompositeOpsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      llvm::TypeSwitch<Operation *>(op)
          .Case<linalg::PackOp, linalg::SoftmaxOp, linalg::UnPackOp,
                math::ClampFOp, math::IsInfOp, math::IsNormalOp,
                tensor::BitcastOp, tensor::GatherOp, tensor::ScatterOp,
                UnrealizedConversionCastOp>(
              [&](auto composite) { decompose(composite, rewriter); });
    });
  }
};
} // namespace

} // namespace pipeline_run
