#include "passes/lowering/legalize/Rules.h"
#include "passes/support/Builders.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run::legalize {

/// An n-D vector is an array of 1-D ones in LLVM, and an array takes only
/// constant indices. So call `access` with each value that a dynamic outer
/// index may have, and select among the results.
static Value
selectByPosition(ImplicitLocOpBuilder &b, VectorType type, Sizes position,
                 function_ref<Value(ArrayRef<OpFoldResult>)> access) {
  for (auto [dim, index] : llvm::enumerate(position)) {
    auto dynamic = dyn_cast<Value>(index);
    if (!dynamic || int64_t(dim) + 1 == type.getRank())
      continue;
    Value result;
    for (int64_t value : llvm::seq(type.getDimSize(dim))) {
      index = b.getIndexAttr(value);
      Value found = selectByPosition(b, type, position, access);
      if (result)
        found = arith::SelectOp::create(
            b,
            arith::CmpIOp::create(b, arith::CmpIPredicate::eq, dynamic,
                                  createIndex(b, value)),
            found, result);
      result = found;
    }
    return result;
  }
  return access(position);
}

LogicalResult rewrite(vector::ExtractOp op, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  if (op.hasDynamicPosition())
    rewriter.replaceOp(
        op, selectByPosition(b, op.getSourceVectorType(), op.getMixedPosition(),
                             [&](ArrayRef<OpFoldResult> position) -> Value {
                               return vector::ExtractOp::create(
                                   b, op.getSource(), position);
                             }));
  return success();
}

LogicalResult rewrite(vector::InsertOp op, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  if (op.hasDynamicPosition())
    rewriter.replaceOp(
        op, selectByPosition(b, op.getDestVectorType(), op.getMixedPosition(),
                             [&](ArrayRef<OpFoldResult> position) -> Value {
                               return vector::InsertOp::create(
                                   b, op.getValueToStore(), op.getDest(),
                                   position);
                             }));
  return success();
}

// Upstream lowers loads and stores of one dimension only, but any transfer.

template <typename Op>
static bool needsTransfer(Op op) {
  return op.getVectorType().getRank() > 1 &&
         !isa<VectorType>(op.getMemRefType().getElementType());
}

template <typename Op>
static vector::TransferReadOp createTransferRead(Op op, OpBuilder &builder) {
  return vector::TransferReadOp::create(
      builder, op.getLoc(), op.getVectorType(), op.getBase(), op.getIndices(),
      /*padding=*/std::nullopt);
}

template <typename Op>
static vector::TransferWriteOp
replaceWithTransferWrite(Op op, RewriterBase &rewriter) {
  return rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(
      op, op.getValueToStore(), op.getBase(), op.getIndices());
}

LogicalResult rewrite(vector::LoadOp op, RewriterBase &rewriter) {
  if (needsTransfer(op))
    rewriter.replaceOp(op, createTransferRead(op, rewriter));
  return success();
}

LogicalResult rewrite(vector::MaskedLoadOp op, RewriterBase &rewriter) {
  if (!needsTransfer(op))
    return success();
  vector::TransferReadOp read = createTransferRead(op, rewriter);
  read.getMaskMutable().assign(op.getMask());
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, op.getMask(), read,
                                               op.getPassThru());
  return success();
}

LogicalResult rewrite(vector::StoreOp op, RewriterBase &rewriter) {
  if (needsTransfer(op))
    replaceWithTransferWrite(op, rewriter);
  return success();
}

LogicalResult rewrite(vector::MaskedStoreOp op, RewriterBase &rewriter) {
  if (Value mask = op.getMask(); needsTransfer(op))
    replaceWithTransferWrite(op, rewriter).getMaskMutable().assign(mask);
  return success();
}

/// Each lane has an address of its own, so the vectors may as well be flat.
LogicalResult rewrite(vector::ScatterOp op, RewriterBase &rewriter) {
  for (OpOperand &operand : op->getOpOperands())
    if (auto type = dyn_cast<VectorType>(operand.get().getType());
        type && type.getRank() > 1 && !type.isScalable())
      operand.set(vector::ShapeCastOp::create(
          rewriter, op.getLoc(),
          VectorType::get(type.getNumElements(), type.getElementType()),
          operand.get()));
  return success();
}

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

namespace {
/// The box of memory that a transfer covers. It has the memref's dimensions in
/// their order, from the first that the vector runs along, and a size of 1 in
/// those that it skips. A mask already has that order.
struct TransferBox {
  explicit TransferBox(VectorTransferOpInterface op) {
    AffineMap map = op.getPermutationMap();
    for (unsigned dim : llvm::seq(map.getNumDims())) {
      std::optional<unsigned> axis =
          map.getResultPosition(getAffineDimExpr(dim, op.getContext()));
      if (axis)
        axes.push_back(*axis);
      if (axes.empty())
        continue;
      shape.push_back(axis ? op.getVectorType().getDimSize(*axis) : 1);
      inBounds.push_back(!axis || op.isDimInBounds(*axis));
    }
  }

  Value reshape(ImplicitLocOpBuilder &b, Value vector) const {
    return vector::ShapeCastOp::create(
        b, VectorType::get(shape, getElementTypeOrSelf(vector)), vector);
  }

  /// Makes `op` a transfer of the box, but for the vector itself.
  template <typename Op>
  void applyTo(Op op, ImplicitLocOpBuilder &b) const {
    op.getMaskMutable().assign(reshape(b, op.getMask()));
    op.setPermutationMap(AffineMap::getMinorIdentityMap(
        op.getShapedType().getRank(), shape.size(), b.getContext()));
    op.setInBoundsAttr(b.getBoolArrayAttr(inBounds));
  }

  /// The dimensions of the vector that are not broadcast, in the box's order.
  SmallVector<int64_t> axes;
  SmallVector<int64_t> shape;
  SmallVector<bool> inBounds;
};
} // namespace

/// Upstream misplaces the mask of a transfer that permutes or skips dimensions.
static bool hasMisplacedMask(VectorTransferOpInterface op) {
  return op.getMask() && !op.getVectorType().isScalable() &&
         !op.getPermutationMap().isMinorIdentity() &&
         !op.getPermutationMap().isConstant();
}

///   transfer_write %v, %m[...], %mask {(a, b, c) -> (c, a)} : vector<3x2xf32>
///   =>
///   transfer_write shape_cast(transpose %v), %m[...], shape_cast(%mask)
///       : vector<2x1x3xf32>
LogicalResult rewrite(vector::TransferWriteOp op, RewriterBase &rewriter) {
  if (!hasMisplacedMask(op))
    return success();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  TransferBox box(op);
  op.getValueToStoreMutable().set(
      box.reshape(b, vector::TransposeOp::create(b, op.getVector(), box.axes)));
  box.applyTo(op, b);
  return success();
}

/// The same in reverse, with a broadcast before the transpose.
LogicalResult rewrite(vector::TransferReadOp op, RewriterBase &rewriter) {
  if (!hasMisplacedMask(op))
    return success();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  TransferBox box(op);
  VectorType type = op.getVectorType();
  auto withAxes = [&](ArrayRef<int64_t> axes) {
    return VectorType::get(
        llvm::map_to_vector(
            axes, [&](int64_t axis) { return type.getDimSize(axis); }),
        type.getElementType());
  };
  auto order =
      llvm::to_vector_of<int64_t>(op.getPermutationMap().getBroadcastDims());
  order.append(box.axes);

  auto read = cast<vector::TransferReadOp>(b.clone(*op));
  read.getResult().setType(VectorType::get(box.shape, type.getElementType()));
  Value vector = vector::BroadcastOp::create(
      b, withAxes(order),
      vector::ShapeCastOp::create(b, withAxes(box.axes), read));
  rewriter.replaceOp(op, vector::TransposeOp::create(
                             b, vector, invertPermutationVector(order)));
  b.setInsertionPoint(read);
  box.applyTo(read, b);
  return success();
}

} // namespace pipeline_run::legalize
