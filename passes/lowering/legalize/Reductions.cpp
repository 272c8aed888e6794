#include "passes/lowering/legalize/Rules.h"

#include "passes/decompose/Scan.h"
#include "passes/support/Builders.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>

using namespace mlir;
using vector::CombiningKind;

namespace pipeline_run::legalize {

/// The scalar or vector of `type` that changes nothing when it is combined.
static Value createNeutral(ImplicitLocOpBuilder &b, CombiningKind kind,
                           Type type) {
  Type element = getElementTypeOrSelf(type);
  auto signedBound = [&](APInt (*bound)(unsigned)) {
    return createScalarOrSplatConstant(
        b, b.getLoc(), type,
        bound(element.isIndex() ? IndexType::kInternalStorageBitWidth
                                : element.getIntOrFloatBitWidth()));
  };
  switch (kind) {
  case CombiningKind::ADD:
  case CombiningKind::MAXUI:
  case CombiningKind::OR:
  case CombiningKind::XOR:
    return createConstant(b, type, -0.0);
  case CombiningKind::MUL:
    return createConstant(b, type, 1);
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return signedBound(APInt::getAllOnes);
  case CombiningKind::MAXSI:
    return signedBound(APInt::getSignedMinValue);
  case CombiningKind::MINSI:
    return signedBound(APInt::getSignedMaxValue);
  case CombiningKind::MAXIMUMF:
    return createConstant(b, type, -INFINITY);
  case CombiningKind::MINIMUMF:
    return createConstant(b, type, INFINITY);
  case CombiningKind::MAXNUMF:
  case CombiningKind::MINNUMF:
    return createConstant(b, type, NAN);
  }
  llvm_unreachable("unknown kind");
}

/// Upstream starts a sum at +0, and so loses the sign of a sum of -0.
LogicalResult rewrite(vector::ReductionOp op, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  if (!op.getAcc() && op.getKind() == CombiningKind::ADD &&
      isa<FloatType>(op.getType()))
    op.getAccMutable().assign(createNeutral(b, op.getKind(), op.getType()));
  return success();
}

/// Upstream fills the dead lanes of a maximum with the negative number nearest
/// to zero, and likewise for a minimum. So fill them here:
///
///   vector.mask %mask { vector.reduction <maximumf>, %v }
///   =>
///   vector.reduction <maximumf>, select(%mask, %v, -inf)
LogicalResult rewrite(vector::MaskOp op, RewriterBase &rewriter) {
  Operation *masked = op.getMaskableOp();
  if (!isa_and_present<vector::MultiDimReductionOp, vector::ReductionOp>(
          masked))
    return success();
  auto reduction = dyn_cast<vector::ReductionOp>(masked);
  CombiningKind kind =
      reduction ? reduction.getKind()
                : cast<vector::MultiDimReductionOp>(masked).getKind();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value source = masked->getOperand(0);
  masked->setOperand(
      0, arith::SelectOp::create(b, op.getMask(), source,
                                 createNeutral(b, kind, source.getType())));
  rewriter.replaceOp(op, b.clone(*masked));
  return success();
}

/// `operand`, which `map` indexes, as a vector over all the loops.
static Value spreadOverLoops(ImplicitLocOpBuilder &b, Value operand,
                             AffineMap map, ArrayRef<int64_t> bounds) {
  SmallVector<int64_t> order;
  for (unsigned dim : llvm::seq(map.getNumDims()))
    if (!map.isFunctionOfDim(dim))
      order.push_back(dim);
  for (unsigned result : llvm::seq(map.getNumResults()))
    order.push_back(map.getDimPosition(result));
  Value spread = vector::BroadcastOp::create(
      b,
      VectorType::get(applyPermutation(bounds, order),
                      getElementTypeOrSelf(operand)),
      operand);
  return vector::TransposeOp::create(b, spread, invertPermutationVector(order));
}

/// Upstream lowers only sums of products that are all of one type. So widen the
/// operands, and write any other kind as a reduction of all the products.
LogicalResult rewrite(vector::ContractionOp op, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type element = getElementTypeOrSelf(op.getAccType());
  for (OpOperand *operand : {&op.getLhsMutable(), &op.getRhsMutable()}) {
    Value value = operand->get();
    Type wide = withElements(value.getType(), element);
    if (isa<FloatType>(element) && isa<FloatType>(getElementTypeOrSelf(value)))
      operand->set(createFloatCast(b, value, wide));
    else if (arith::ExtSIOp::areCastCompatible(value.getType(), wide))
      operand->set(arith::ExtSIOp::create(b, wide, value));
  }
  if (op.getKind() == CombiningKind::ADD || op.isMasked() ||
      op.getLhsType().isScalable() || op.getRhsType().isScalable())
    return success();

  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  // The loops of the result come first, in its order.
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> order, reduced;
  for (unsigned result : llvm::seq(maps[2].getNumResults()))
    order.push_back(maps[2].getDimPosition(result));
  for (unsigned dim : llvm::seq(maps[2].getNumDims()))
    if (!maps[2].isFunctionOfDim(dim)) {
      reduced.push_back(order.size());
      order.push_back(dim);
    }
  Value lhs = spreadOverLoops(b, op.getLhs(), maps[0], bounds);
  Value products = vector::makeArithReduction(
      b, op.getLoc(), CombiningKind::MUL, lhs,
      spreadOverLoops(b, op.getRhs(), maps[1], bounds));
  rewriter.replaceOpWithNewOp<vector::MultiDimReductionOp>(
      op, op.getKind(), vector::TransposeOp::create(b, products, order),
      op.getAcc(), reduced);
  return success();
}

LogicalResult rewrite(vector::ScanOp op, RewriterBase &rewriter) {
  if (op.getDestType().isScalable())
    return emitError(op.getLoc())
           << "cannot lower 'vector.scan' on a scalable vector";
  decompose(op, rewriter);
  return success();
}

} // namespace pipeline_run::legalize
