// Rewrites that a lowering to LLVM needs, and that upstream offers as no pass.

#include "passes/Registration.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_DECOMPOSECOMPOSITEOPSPASS
#define GEN_PASS_DEF_EXPANDSTRIDEDCOPIESPASS
#define GEN_PASS_REGISTRATION
#include "passes/lowering/Passes.h.inc"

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

static void decompose(linalg::PackOp pack, RewriterBase &rewriter) {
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

/// Replaces a test of a float's class with `low <= |x| <= high`.
static void replaceWithRangeTest(
    Operation *test, RewriterBase &rewriter,
    function_ref<std::pair<APFloat, APFloat>(const llvm::fltSemantics &)>
        range) {
  Location loc = test->getLoc();
  Type type = test->getOperand(0).getType();
  auto [low, high] =
      range(cast<FloatType>(getElementTypeOrSelf(type)).getFloatSemantics());
  Value magnitude = math::AbsFOp::create(rewriter, loc, test->getOperand(0));
  auto compare = [&](arith::CmpFPredicate predicate,
                     const APFloat &bound) -> Value {
    return arith::CmpFOp::create(
        rewriter, loc, predicate, magnitude,
        createScalarOrSplatConstant(rewriter, loc, type, bound));
  };
  Value above = compare(arith::CmpFPredicate::OGE, low);
  rewriter.replaceOpWithNewOp<arith::AndIOp>(
      test, above, compare(arith::CmpFPredicate::OLE, high));
}

/// Upstream's test for the copies that it lowers to `memcpy`.
static bool isContiguous(MemRefType type) {
  return type.getLayout().isIdentity() ||
         (type.hasStaticShape() && type.getNumElements() > 0 &&
          memref::isStaticShapeAndContiguousRowMajor(type));
}

namespace {
struct DecomposeCompositeOpsPass
    : impl::DecomposeCompositeOpsPassBase<DecomposeCompositeOpsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      llvm::TypeSwitch<Operation *>(op)
          .Case(
              [&](linalg::SoftmaxOp softmax) { decompose(softmax, rewriter); })
          .Case<linalg::PackOp, linalg::UnPackOp>([&](auto relayout) {
            if (relayout.hasPureTensorSemantics())
              decompose(relayout, rewriter);
          })
          .Case([&](math::IsInfOp) {
            replaceWithRangeTest(op, rewriter, [](const auto &format) {
              return std::pair(APFloat::getInf(format),
                               APFloat::getInf(format));
            });
          })
          .Case([&](math::IsNormalOp) {
            replaceWithRangeTest(op, rewriter, [](const auto &format) {
              return std::pair(APFloat::getSmallestNormalized(format),
                               APFloat::getLargest(format));
            });
          });
    });
  }
};

struct ExpandStridedCopiesPass
    : impl::ExpandStridedCopiesPassBase<ExpandStridedCopiesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](memref::CopyOp copy) {
      auto source = dyn_cast<MemRefType>(copy.getSource().getType());
      auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
      if (!source || !target || (isContiguous(source) && isContiguous(target)))
        return;
      rewriter.setInsertionPoint(copy);
      rewriter.replaceOp(copy, linalg::makeMemRefCopyOp(rewriter, copy.getLoc(),
                                                        copy.getSource(),
                                                        copy.getTarget()));
    });
  }
};
} // namespace

void registerLowering(DialectRegistry &) { registerLoweringPasses(); }

} // namespace pipeline_run
