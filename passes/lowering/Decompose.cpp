// Simpler forms of the ops that upstream has no pass to lower, or lowers
// wrongly:
//
//   %r = math.clampf %x to [%low, %high]
//   =>
//   %t = arith.maximumf %x, %low
//   %r = arith.minimumf %t, %high

#include "passes/decompose/Rearrangements.h"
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

static void decompose(linalg::WinogradFilterTransformOp op,
                      RewriterBase &rewriter) {
  (void)linalg::decomposeWinogradFilterTransformOp(rewriter, op);
}

static void decompose(linalg::WinogradInputTransformOp op,
                      RewriterBase &rewriter) {
  (void)linalg::decomposeWinogradInputTransformOp(rewriter, op);
}

static void decompose(linalg::WinogradOutputTransformOp op,
                      RewriterBase &rewriter) {
  (void)linalg::decomposeWinogradOutputTransformOp(rewriter, op);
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
                linalg::WinogradFilterTransformOp,
                linalg::WinogradInputTransformOp,
                linalg::WinogradOutputTransformOp, math::ClampFOp,
                math::IsInfOp, math::IsNormalOp, tensor::BitcastOp,
                tensor::GatherOp, tensor::ScatterOp,
                UnrealizedConversionCastOp>(
              [&](auto composite) { decompose(composite, rewriter); });
    });
  }
};
} // namespace

} // namespace pipeline_run
