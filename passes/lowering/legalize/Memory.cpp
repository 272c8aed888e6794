#include "passes/lowering/legalize/Rules.h"
#include "passes/support/Index.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;

namespace pipeline_run::legalize {

/// Upstream allocates only row-major buffers. So allocate a flat one that
/// reaches the last element, and lay the strides over it:
///
///   %m = memref.alloc() : memref<3x5xf32, strided<[8, 1]>>
///   =>
///   %flat = memref.alloc() : memref<21xf32>
///   %m = memref.reinterpret_cast %flat to sizes: [3, 5], strides: [8, 1]
template <typename AllocOp>
static LogicalResult allocateFlat(AllocOp op, RewriterBase &rewriter) {
  MemRefType type = op.getType();
  if (type.getLayout().isIdentity() || !type.isStrided())
    return success();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  // The symbols of a strided layout are its dynamic offset and strides, in
  // order.
  auto [numbers, staticOffset] = type.getStridesAndOffset();
  numbers.insert(numbers.begin(), staticOffset);
  if (!isa<StridedLayoutAttr>(type.getLayout()) &&
      ShapedType::isDynamicShape(numbers))
    return emitError(op.getLoc())
           << "cannot allocate a " << type
           << ": a dynamic layout must be written as 'strided<...>'";
  SmallVector<OpFoldResult> strides =
      getMixedValues(numbers, op.getSymbolOperands(), b);
  OpFoldResult offset = strides.front();
  strides.erase(strides.begin());
  SmallVector<OpFoldResult> sizes =
      getMixedValues(type.getShape(), op.getDynamicSizes(), b);

  Index length = Index(b, offset) + 1;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    length = length + max((Index(b, size) - 1) * Index(b, stride), 0);
  auto flatType = MemRefType::get(ShapedType::kDynamic, type.getElementType(),
                                  AffineMap(), type.getMemorySpace());
  Value flat = AllocOp::create(b, flatType, length.materialize(b),
                               op.getAlignmentAttr());
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(op, type, flat, offset,
                                                         sizes, strides);
  return success();
}

LogicalResult rewrite(memref::AllocOp op, RewriterBase &rewriter) {
  return allocateFlat(op, rewriter);
}

LogicalResult rewrite(memref::AllocaOp op, RewriterBase &rewriter) {
  return allocateFlat(op, rewriter);
}

/// `free` takes a pointer into the default memory space, which is where
/// upstream has allocated the buffer.
LogicalResult rewrite(memref::DeallocOp op, RewriterBase &rewriter) {
  auto type = dyn_cast<MemRefType>(op.getMemref().getType());
  if (type && type.getMemorySpace())
    op.getMemrefMutable().set(memref::MemorySpaceCastOp::create(
        rewriter, op.getLoc(),
        MemRefType(MemRefType::Builder(type).setMemorySpace({})),
        op.getMemref()));
  return success();
}

/// LLVM compares and exchanges only integers, so update the bits of a float.
/// The cast of the memref ends with the LLVM dialect, whose pointers have no
/// type.
LogicalResult rewrite(memref::GenericAtomicRMWOp op, RewriterBase &rewriter) {
  auto type = dyn_cast<FloatType>(op.getType());
  if (!type)
    return success();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type bits = b.getIntegerType(type.getWidth());
  op.getMemrefMutable().set(
      UnrealizedConversionCastOp::create(
          b, Type(op.getMemref().getType().clone(bits)), op.getMemref())
          .getResult(0));
  for (Value value : {op.getCurrentValue(), Value(op.getResult())}) {
    value.setType(bits);
    b.setInsertionPointAfterValue(value);
    auto number = arith::BitcastOp::create(b, type, value);
    value.replaceAllUsesExcept(number, number);
  }
  Operation *yield = op.getBody()->getTerminator();
  b.setInsertionPoint(yield);
  yield->setOperand(0, arith::BitcastOp::create(b, bits, yield->getOperand(0)));
  return success();
}

/// LLVM has no atomic product, so that becomes a loop of compare and exchange.
LogicalResult rewrite(memref::AtomicRMWOp op, RewriterBase &rewriter) {
  if (op.getKind() != arith::AtomicRMWKind::mulf &&
      op.getKind() != arith::AtomicRMWKind::muli)
    return success();
  Location loc = op.getLoc();
  auto update = memref::GenericAtomicRMWOp::create(
      rewriter, loc, op.getMemref(), op.getIndices());
  auto body = OpBuilder::atBlockEnd(update.getBody());
  memref::AtomicYieldOp::create(body, loc,
                                arith::getReductionOp(op.getKind(), body, loc,
                                                      update.getCurrentValue(),
                                                      op.getValue()));
  rewriter.replaceOp(op, update);
  rewriter.setInsertionPoint(update);
  return rewrite(update, rewriter);
}

} // namespace pipeline_run::legalize
