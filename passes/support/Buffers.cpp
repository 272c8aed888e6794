#include "passes/support/Buffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;

namespace pipeline_run {

bool isStridedCopy(memref::CopyOp copy) {
  auto isContiguous = [](Type operand) {
    auto type = cast<MemRefType>(operand);
    return type.getLayout().isIdentity() ||
           (type.hasStaticShape() && type.getNumElements() > 0 &&
            memref::isStaticShapeAndContiguousRowMajor(type));
  };
  return llvm::all_of(copy->getOperandTypes(), llvm::IsaPred<MemRefType>) &&
         !llvm::all_of(copy->getOperandTypes(), isContiguous);
}

memref::ReinterpretCastOp allocateStrided(OpBuilder &builder, Location loc,
                                          Value source, Type element) {
  auto type = cast<MemRefType>(source.getType());
  if (element)
    type = MemRefType::Builder(type).setElementType(element);
  auto layout = memref::ExtractStridedMetadataOp::create(builder, loc, source);
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  Value length = arith::AddIOp::create(builder, loc, layout.getOffset(), one);
  for (auto [size, stride] :
       llvm::zip_equal(layout.getSizes(), layout.getStrides())) {
    Value atLeastOne = arith::MaxSIOp::create(builder, loc, size, one);
    Value last = arith::SubIOp::create(builder, loc, atLeastOne, one);
    Value reach = arith::MulIOp::create(builder, loc, last, stride);
    Value upwards = arith::MaxSIOp::create(builder, loc, reach, zero);
    length = arith::AddIOp::create(builder, loc, length, upwards);
  }
  auto flatType = MemRefType::get(ShapedType::kDynamic, type.getElementType(),
                                  AffineMap(), type.getMemorySpace());
  Value flat = memref::AllocOp::create(builder, loc, flatType, length);
  return memref::ReinterpretCastOp::create(
      builder, loc, type, flat, layout.getConstifiedMixedOffset(),
      layout.getConstifiedMixedSizes(), layout.getConstifiedMixedStrides());
}

} // namespace pipeline_run
