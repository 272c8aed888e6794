// Mends the gaps in upstream's lowerings of TOSA.
//
// They start a maximum from the lowest finite float, so that one of infinities
// alone comes out finite. And they round a negative position in an integer
// `tosa.resize` towards zero, which extrapolates at the border. So those ops
// are lowered here, with upstream's patterns, and the new ops are corrected.
//
// TOSA takes any tensor of one element as a condition, but `tosa-to-scf` only
// one of rank 0:
//
//   tosa.cond_if %c : tensor<1xi1>
//   =>
//   %scalar = tensor.collapse_shape %c [] : tensor<1xi1> into tensor<i1>
//   tosa.cond_if %scalar : tensor<i1>

#include "passes/lowering/Passes.h"
#include "passes/simplify/Conversion.h"

#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_PREPARETOSAPASS
#include "passes/lowering/Passes.h.inc"

static void squeezeCondition(OpOperand &condition) {
  auto type = dyn_cast<RankedTensorType>(condition.get().getType());
  if (!type || type.getRank() == 0)
    return;
  OpBuilder builder(condition.getOwner());
  Location loc = condition.getOwner()->getLoc();
  Value ones = builder.createOrFold<tensor::CastOp>(
      loc, type.clone(SmallVector<int64_t>(type.getRank(), 1)),
      condition.get());
  condition.set(tensor::CollapseShapeOp::create(
      builder, loc, ones, ArrayRef<ReassociationIndices>()));
}

static bool isLoweredWrongly(Operation *op) {
  StringRef name = op->getName().getStringRef();
  auto takesFloats = [&] {
    return isa<FloatType>(getElementTypeOrSelf(op->getOperand(0)));
  };
  if (name == "tosa.resize")
    return !takesFloats();
  return llvm::is_contained({"tosa.argmax", "tosa.max_pool2d",
                             "tosa.reduce_max", "tosa.reduce_min"},
                            name) &&
         takesFloats();
}

static void correct(Operation *op) {
  IRRewriter rewriter(op);
  if (auto division = dyn_cast<arith::DivSIOp>(op)) {
    rewriter.replaceOpWithNewOp<arith::FloorDivSIOp>(op, division.getLhs(),
                                                     division.getRhs());
    return;
  }
  auto constant = cast<arith::ConstantOp>(op);
  auto bound = dyn_cast<FloatAttr>(constant.getValue());
  if (bound && bound.getValue().isLargest() &&
      APFloat::semanticsHasInf(bound.getValue().getSemantics()))
    constant.setValueAttr(FloatAttr::get(
        bound.getType(), APFloat::getInf(bound.getValue().getSemantics(),
                                         bound.getValue().isNegative())));
}

static LogicalResult lowerAndCorrect(Operation *root) {
  struct : RewriterBase::Listener {
    void notifyOperationInserted(Operation *op,
                                 OpBuilder::InsertPoint) override {
      if (isa<arith::ConstantOp, arith::DivSIOp>(op))
        ops.insert(op);
    }
    void notifyOperationErased(Operation *op) override { ops.remove(op); }

    SetVector<Operation *> ops;
  } suspects;
  RewritePatternSet patterns(root->getContext());
  TypeConverter converter;
  tosa::populateTosaTypeConversion(converter);
  tosa::populateTosaToLinalgConversionPatterns(converter, &patterns);
  tosa::populateTosaToLinalgNamedConversionPatterns(converter, &patterns, {});
  if (failed(convertWithoutFolding(root, std::move(patterns), isLoweredWrongly,
                                   &suspects)))
    return failure();
  llvm::for_each(suspects.ops, correct);
  return success();
}

namespace {
struct PrepareTosaPass : impl::PrepareTosaPassBase<PrepareTosaPass> {
  void runOnOperation() override {
    // The ops go by name to spare a large header.
    getOperation()->walk([](Operation *op) {
      StringRef name = op->getName().getStringRef();
      if (name == "tosa.cond_if")
        squeezeCondition(op->getOpOperand(0));
      else if (name == "tosa.while_loop")
        squeezeCondition(op->getRegion(0).front().back().getOpOperand(0));
    });
    if (failed(lowerAndCorrect(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace pipeline_run
