#include "passes/lowering/legalize/Rules.h"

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

  auto materialize = [&](OpFoldResult number) {
    return getValueOrCreateConstantIndexOp(b, op.getLoc(), number);
  };
  Value zero = arith::ConstantIndexOp::create(b, 0),
        one = arith::ConstantIndexOp::create(b, 1);
  Value length = b.createOrFold<arith::AddIOp>(materialize(offset), one);
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    Value reach = b.createOrFold<arith::MulIOp>(
        b.createOrFold<arith::SubIOp>(materialize(size), one),
        materialize(stride));
    length = b.createOrFold<arith::AddIOp>(
        length, b.createOrFold<arith::MaxSIOp>(reach, zero));
  }
  auto flatType = MemRefType::get(ShapedType::kDynamic, type.getElementType(),
                                  AffineMap(), type.getMemorySpace());
  Value flat = AllocOp::create(b, flatType, length, op.getAlignmentAttr());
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

} // namespace pipeline_run::legalize
