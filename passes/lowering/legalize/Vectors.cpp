#include "passes/lowering/legalize/Rules.h"
#include "passes/support/Builders.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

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

/// LLVM packs the elements of a vector bit by bit, but gives each element of a
/// buffer a power of two of bytes. So access an i1 or an i24 as what stores it.
/// The cast of the memref ends with the LLVM dialect.
template <typename Op>
static void accessAsStored(Op op, ImplicitLocOpBuilder &b) {
  OpOperand &base = op.getBaseMutable();
  auto buffer = dyn_cast<MemRefType>(base.get().getType());
  if (!buffer || !buffer.getElementType().isSignlessInteger())
    return;
  Type stored = b.getIntegerType(
      llvm::PowerOf2Ceil(std::max(8u, buffer.getElementTypeBitWidth())));
  if (stored == buffer.getElementType())
    return;
  base.set(UnrealizedConversionCastOp::create(b, Type(buffer.clone(stored)),
                                              base.get())
               .getResult(0));
  auto widen = [&](OpOperand &data) {
    data.set(arith::ExtUIOp::create(
        b, withElements(data.get().getType(), stored), data.get()));
  };
  if constexpr (requires { op.getValueToStore(); })
    widen(op.getValueToStoreMutable());
  if constexpr (requires { op.getPassThru(); })
    widen(op.getPassThruMutable());
  if constexpr (requires { op.getPadding(); })
    widen(op.getPaddingMutable());
  for (Value result : op->getResults()) {
    Type type = result.getType();
    result.setType(withElements(type, stored));
    b.setInsertionPointAfter(op);
    auto narrowed = arith::TruncIOp::create(b, type, result);
    result.replaceAllUsesExcept(narrowed, narrowed);
  }
}

void unpackOddElements(Operation *op, RewriterBase &rewriter) {
  using namespace vector;
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  llvm::TypeSwitch<Operation *>(op)
      .Case<CompressStoreOp, ExpandLoadOp, LoadOp, MaskedLoadOp, MaskedStoreOp,
            StoreOp, TransferReadOp, TransferWriteOp>(
          [&](auto access) { accessAsStored(access, b); });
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

LogicalResult flattenOperand(Operation *op, RewriterBase &rewriter) {
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  if (!type || type.getRank() < 2 || type.isScalable())
    return success();
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  auto flat = VectorType::get(type.getNumElements(), type.getElementType());
  Value operand = vector::ShapeCastOp::create(b, flat, op->getOperand(0));
  Operation *like = rewriter.create(op->getLoc(), op->getName().getIdentifier(),
                                    operand, flat);
  rewriter.replaceOpWithNewOp<vector::ShapeCastOp>(op, type,
                                                   like->getResult(0));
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
