#include "passes/lowering/legalize/Rules.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run::legalize {

/// Brings the scanned dimension to the front, and combines one row at a time:
///
///   %sums, %last = vector.scan <add>, %v, %start {inclusive = true}
///   =>
///   %sums = [%v[0], %v[0] + %v[1], ...]
LogicalResult rewrite(vector::ScanOp op, RewriterBase &rewriter) {
  VectorType type = op.getDestType();
  if (type.isScalable())
    return emitError(op.getLoc())
           << "cannot lower 'vector.scan' on a scalable vector";
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<int64_t> order = computePermutationVector(
      type.getRank(), {int64_t(op.getReductionDim())}, {0});
  Value rows = vector::TransposeOp::create(b, op.getSource(), order),
        result = rows;
  Value total = op.getInitialValue();
  if (type.getRank() == 1)
    total = vector::ExtractOp::create(b, total, ArrayRef<int64_t>());

  for (int64_t row : llvm::seq(type.getDimSize(op.getReductionDim()))) {
    if (row > 0)
      total = vector::makeArithReduction(
          b, op.getLoc(), op.getKind(), total,
          vector::ExtractOp::create(b, rows,
                                    op.getInclusive() ? row : row - 1));
    else if (op.getInclusive())
      total = vector::ExtractOp::create(b, rows, row);
    result = vector::InsertOp::create(b, total, result, row);
  }
  result =
      vector::TransposeOp::create(b, result, invertPermutationVector(order));
  total = vector::BroadcastOp::create(b, op.getInitialValueType(), total);
  rewriter.replaceOp(op, {result, total});
  return success();
}

/// Upstream misshapes the mask of a write that skips an inner dimension. So
/// give the vector and the mask that dimension, with a size of 1:
///
///   transfer_write %v, %m[...], %mask {(a, b, c) -> (a, c)} : vector<2x3xf32>
///   =>
///   transfer_write (shape_cast %v), %m[...], (shape_cast %mask) :
///   vector<2x1x3xf32>
LogicalResult rewrite(vector::TransferWriteOp op, RewriterBase &rewriter) {
  AffineMap map = op.getPermutationMap();
  VectorType type = op.getVectorType();
  SmallVector<unsigned> ignored;
  if (!op.getMask() || type.isScalable() ||
      map.isPermutationOfMinorIdentityWithBroadcasting(ignored))
    return success();

  // The mask already has the order of the memref's dimensions.
  SmallVector<int64_t> order, shape;
  SmallVector<bool> inBounds;
  for (unsigned dim : llvm::seq(map.getNumDims())) {
    std::optional<unsigned> axis =
        map.getResultPosition(rewriter.getAffineDimExpr(dim));
    if (axis)
      order.push_back(*axis);
    if (order.empty())
      continue;
    shape.push_back(axis ? type.getDimSize(*axis) : 1);
    inBounds.push_back(!axis || op.isDimInBounds(*axis));
  }
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  op.getValueToStoreMutable().set(vector::ShapeCastOp::create(
      b, VectorType::get(shape, type.getElementType()),
      vector::TransposeOp::create(b, op.getVector(), order)));
  op.getMaskMutable().assign(vector::ShapeCastOp::create(
      b, VectorType::get(shape, b.getI1Type()), op.getMask()));
  op.setPermutationMap(AffineMap::getMinorIdentityMap(
      map.getNumDims(), shape.size(), b.getContext()));
  op.setInBoundsAttr(b.getBoolArrayAttr(inBounds));
  return success();
}

} // namespace pipeline_run::legalize
